add_library(swath_test_support STATIC tensors.cpp)
target_include_directories(swath_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(swath_test_support PUBLIC swath_base GTest::gmock)
