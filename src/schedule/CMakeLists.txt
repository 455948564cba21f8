swath_layer(schedule
  SOURCES bands.cpp formats.cpp limits.cpp memory.cpp placement.cpp regions.cpp rows.cpp
          schedule.cpp strips.cpp tracer.cpp
  USES swath_lower)
