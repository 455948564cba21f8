swath_layer(passes
  SOURCES activations.cpp axis_order.cpp conv_fusion.cpp conv_weights.cpp folding.cpp half_precision.cpp layout.cpp
          normalization.cpp optimize.cpp padding.cpp patterns.cpp pooling.cpp rewriter.cpp 
    quantized.cpp tables.cpp shuffles.cpp splits.cpp views.cpp
  USES swath_ir swath_reference)
