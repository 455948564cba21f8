swath_test(runtime SOURCES layout_test.cpp plan_race_test.cpp USES swath_runtime)
