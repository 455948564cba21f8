swath_layer(reference
  SOURCES indexing.cpp interpreter.cpp moving.cpp pointwise.cpp reducing.cpp resize.cpp scalar.cpp
          integers.cpp recurrent.cpp windowed.cpp
  USES swath_ir)
