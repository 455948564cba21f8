# The C and C++ examples, as a project of their own that uses an installed swath.
cmake_minimum_required(VERSION 4.4)
project(swath_examples LANGUAGES C CXX)

set(CMAKE_C_STANDARD 23)
find_package(swath 0.1 REQUIRED)

add_executable(edge_detector cpp/edge_detector.cpp)
target_link_libraries(edge_detector PRIVATE swath::swath)

add_executable(stream_impulse c/stream_impulse.c)
target_link_libraries(stream_impulse PRIVATE swath::swath_static)
