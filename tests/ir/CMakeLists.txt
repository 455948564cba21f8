swath_test(ir
  SOURCES graph_test.cpp sizes_test.cpp
  USES swath_ir)
