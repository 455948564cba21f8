swath_test(reference
  SOURCES interpreter_test.cpp
  USES swath_reference)
