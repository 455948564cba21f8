swath_test(engine
  SOURCES allocations.cpp builder_test.cpp c_test.cpp conv_test.cpp engine.cpp integer_test.cpp
          model_test.cpp random_graphs_test.cpp schedule_test.cpp stream_test.cpp tiles_test.cpp
  USES swath_api swath_random_graph)
