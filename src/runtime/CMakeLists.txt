swath_layer(runtime SOURCES executor.cpp layout.cpp profiler.cpp USES swath_platform)
