swath_test(passes
  SOURCES random_graphs_test.cpp
  USES swath_passes swath_random_graph)
