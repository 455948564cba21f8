swath_test(runtime SOURCES layout_test.cpp USES swath_runtime)
