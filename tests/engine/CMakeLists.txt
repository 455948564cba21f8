swath_test(engine
  SOURCES allocations.cpp conv_test.cpp engine.cpp model_test.cpp random_graphs_test.cpp
          integer_test.cpp schedule_test.cpp stream_test.cpp
  USES swath_api swath_random_graph)
