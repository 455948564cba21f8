add_executable(speech_layers speech_layers.cpp)
target_link_libraries(speech_layers PRIVATE swath_static fmt_headers DNNL::dnnl)
