foreach(layer base platform ir reference import passes kernels runtime lower schedule stream api)
  add_subdirectory(${layer})
endforeach()
