# Compiles every kernel into the namespace `name`, as the object library swath_kernels_<name>.
function(swath_kernel_target name highway_target registers)
  set(sources
    copy/copy.cpp copy/halves.cpp copy/resample.cpp depthwise/depthwise.cpp
    bytes/dot.cpp bytes/moving.cpp bytes/pointwise.cpp bytes/windows.cpp reduce/find.cpp
    dot/dense.cpp dot/doubles.cpp dot/sparse.cpp
    pointwise/choose.cpp pointwise/pointwise.cpp reduce/reduce.cpp table.cpp tiles/dot.cpp
    winograd/input.cpp winograd/output.cpp)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/src/kernels/)
  add_library(swath_kernels_${name} OBJECT ${sources})
  swath_ship(swath_kernels_${name})
  target_link_libraries(swath_kernels_${name} PRIVATE swath_platform highway_headers)
  target_compile_definitions(swath_kernels_${name} PRIVATE
    SWATH_TARGET=${name} SWATH_REGISTERS=${registers}
    HWY_BASELINE_TARGETS=${highway_target} HWY_COMPILE_ONLY_STATIC
    HWY_DISABLE_PCLMUL_AES  # Unused, and absent from some CPUs that have the rest.
    HWY_IS_DEBUG_BUILD=0)   # Its checks need Highway's shared library.
  # Instrumenting unrolled tiles takes the compiler minutes a file. Their tests use guard pages.
  target_compile_options(swath_kernels_${name} PRIVATE
    $<$<CONFIG:Debug>:-fno-sanitize=all>)
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    # Its `flatten` goes only one call deep, and a lambda left out of line puts a tile in memory.
    target_compile_options(swath_kernels_${name} PRIVATE "SHELL:-mllvm -inline-threshold=10000")
  else()
    # On x86, g++ interleaves independent chains of arithmetic only when asked to.
    set_source_files_properties(${PROJECT_SOURCE_DIR}/src/kernels/pointwise/pointwise.cpp
      PROPERTIES COMPILE_OPTIONS "-fschedule-insns;-fsched-pressure")
  endif()
endfunction()

swath_layer(kernels SOURCES dispatch.cpp USES swath_platform)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  swath_kernel_target(neon HWY_NEON 32)
  target_link_libraries(swath_kernels PRIVATE swath_kernels_neon)
else()
  swath_kernel_target(baseline HWY_SSE4 16)
  swath_kernel_target(avx2 HWY_AVX2 16)
  swath_kernel_target(avx512 HWY_AVX3 32)
  target_link_libraries(swath_kernels PRIVATE
    swath_kernels_baseline swath_kernels_avx2 swath_kernels_avx512)
endif()
