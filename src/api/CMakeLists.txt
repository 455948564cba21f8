swath_layer(api
  SOURCES builder.cpp c.cpp carried_state.cpp compare.cpp conv.cpp dissection.cpp engine.cpp
          graph_engine.cpp inspect.cpp load.cpp machine_limits.cpp model.cpp options.cpp
          script_engine.cpp stream.cpp
  USES swath_import swath_stream)
