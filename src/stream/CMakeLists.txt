swath_layer(stream SOURCES clock.cpp pipeline.cpp placing.cpp runner.cpp timeline.cpp
            USES swath_passes swath_schedule)
