swath_test(base
  SOURCES arithmetic_test.cpp mapped_file_test.cpp memory_test.cpp tensor_test.cpp
  USES swath_base)
