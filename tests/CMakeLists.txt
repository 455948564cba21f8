if(CMAKE_CROSSCOMPILING)
  # The system has GoogleTest's sources, but no build of it for the other CPU.
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL SYSTEM)
else()
  swath_find_package(GTest "libgtest-dev libgmock-dev")
endif()

# swath_test(<name> SOURCES <files...> USES <targets...>) makes the program <name>_test.
function(swath_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;USES" ${ARGN})
  add_executable(${name}_test ${TEST_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${TEST_USES} swath_test_support GTest::gmock_main)
  # Tests spend far longer in the compiler than in their own code.
  target_compile_options(${name}_test PRIVATE -O0)
  if(NOT CMAKE_CROSSCOMPILING)
    add_test(NAME ${name} COMMAND ${name}_test)
    return()
  endif()
  # Emulation takes minutes, so each core gets half.
  foreach(shard 0 1)
    add_test(NAME ${name}.${shard} COMMAND ${name}_test)
    set_tests_properties(${name}.${shard} PROPERTIES
      ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
  endforeach()
endfunction()

foreach(folder support base platform ir reference import passes kernels runtime engine)
  add_subdirectory(${folder})
endforeach()
