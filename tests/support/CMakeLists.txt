add_library(swath_test_support STATIC tensors.cpp)
target_include_directories(swath_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(swath_test_support PUBLIC swath_base GTest::gmock)

add_library(swath_random_graph STATIC network.cpp random_graph.cpp)
target_link_libraries(swath_random_graph PUBLIC swath_test_support swath_ir)
target_compile_options(swath_random_graph PRIVATE -O0)
