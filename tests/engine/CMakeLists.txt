swath_test(engine
  SOURCES conv_test.cpp engine.cpp random_graphs_test.cpp
  USES swath_api swath_random_graph)
