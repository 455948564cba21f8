swath_layer(ir
  SOURCES binding.cpp builder.cpp dim.cpp fold_dims.cpp graph.cpp op.cpp receptive_field.cpp
          text.cpp type.cpp view.cpp window.cpp
          dim/choice.cpp dim/division.cpp dim/evaluate.cpp dim/order.cpp dim/print.cpp dim/terms.cpp
          ops/checks.cpp ops/moving.cpp ops/pointwise.cpp ops/reducing.cpp ops/resize.cpp
          ops/quantized.cpp quantization.cpp ops/recurrent.cpp ops/windowed.cpp
  USES swath_base)
