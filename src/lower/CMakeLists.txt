swath_layer(lower
  SOURCES
    conv/block_product.cpp conv/depthwise.cpp conv/direct.cpp conv/filters.cpp conv/packed_conv.cpp
    conv/phases.cpp conv/stage.cpp conv/winograd.cpp conv/winograd_scheme.cpp conv/winograd_tiles.cpp conv/zones.cpp
    copy.cpp cost_model.cpp fallback.cpp geometry.cpp matmul.cpp pointwise.cpp pool.cpp program.cpp
    reduce.cpp resample.cpp sliding.cpp
  USES swath_kernels swath_reference swath_runtime)
