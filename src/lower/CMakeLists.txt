swath_layer(lower
  SOURCES
    conv/block_product.cpp conv/changing_weights.cpp conv/depthwise.cpp conv/direct.cpp
    conv/doubles.cpp conv/filters.cpp conv/narrow_product.cpp conv/offsets.cpp
    conv/packed_conv.cpp conv/phases.cpp conv/stage.cpp conv/winograd.cpp
    conv/winograd_algorithm.cpp conv/winograd_scheme.cpp conv/winograd_tiles.cpp conv/zones.cpp
    bytes/finish.cpp bytes/packed_conv.cpp bytes/pointwise.cpp bytes/pool.cpp bytes/product.cpp
    bytes/weights.cpp bytes/winograd.cpp find.cpp
    copy.cpp cost_model.cpp fallback.cpp gather.cpp geometry.cpp halves.cpp matmul.cpp pointwise.cpp
    pool.cpp program.cpp recurrent.cpp reduce.cpp resample.cpp sliding.cpp
    tiles/conv.cpp tiles/matmul.cpp tiles/rows.cpp tiles/weights.cpp
  USES swath_kernels swath_reference swath_runtime)

if(SWATH_WITH_ONEDNN)
  # A library of its own keeps its flags off the other sources.
  add_library(swath_onednn OBJECT conv/onednn.cpp)
  target_link_libraries(swath_onednn PRIVATE swath_ir DNNL::dnnl OpenMP::OpenMP_CXX)
  swath_ship(swath_onednn)
  target_sources(swath_lower PRIVATE $<TARGET_OBJECTS:swath_onednn>)
  target_link_libraries(swath_lower INTERFACE $<LINK_ONLY:DNNL::dnnl> ${OpenMP_CXX_LIB_NAMES})
else()
  target_sources(swath_lower PRIVATE conv/onednn_absent.cpp)
endif()
