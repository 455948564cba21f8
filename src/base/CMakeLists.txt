swath_layer(base
  SOURCES arithmetic.cpp function.cpp mapped_file.cpp memory.cpp tensor.cpp
  USES fmt_headers)
