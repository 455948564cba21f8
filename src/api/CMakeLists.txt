swath_layer(api
  SOURCES conv.cpp engine.cpp graph_engine.cpp load.cpp model.cpp options.cpp script_engine.cpp
          carried_state.cpp stream.cpp
  USES swath_import swath_stream)

# The command and the Python module link the engine in, and see only its public headers.
add_library(swath_static INTERFACE)
target_include_directories(swath_static INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(swath_static INTERFACE $<LINK_ONLY:swath_api>)

add_library(swath SHARED $<TARGET_OBJECTS:swath_api>)
target_include_directories(swath PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(swath PRIVATE swath_api)
target_compile_features(swath PUBLIC cxx_std_20)
add_library(swath::swath ALIAS swath)
