swath_layer(base
  SOURCES arithmetic.cpp format.cpp function.cpp mapped_file.cpp memory.cpp tensor.cpp
  USES fmt_headers)
