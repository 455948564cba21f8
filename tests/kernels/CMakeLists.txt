swath_test(kernels
  SOURCES bytes_test.cpp copy_test.cpp depthwise_test.cpp dot_test.cpp estimate.cpp pointwise_test.cpp problem.cpp
          reduce_test.cpp winograd_test.cpp
  USES swath_kernels)

if(TARGET swath_kernels_baseline)
  # The tile shapes of AVX-512 and NEON, on lanes that every x86 CPU has.
  swath_kernel_target(wide_tiles HWY_SSE4 32)
  target_link_libraries(kernels_test PRIVATE swath_kernels_wide_tiles)
endif()
