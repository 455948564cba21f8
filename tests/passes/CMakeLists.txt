swath_test(passes
  SOURCES fusion_test.cpp layout_test.cpp rewrite_test.cpp simplify_test.cpp
  USES swath_passes swath_random_graph)
