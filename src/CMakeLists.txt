foreach(layer base platform ir reference import passes kernels runtime lower schedule api)
  add_subdirectory(${layer})
endforeach()
