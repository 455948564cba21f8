foreach(layer base platform ir reference import passes kernels runtime lower schedule stream api)
  add_subdirectory(${layer})
endforeach()

# These spend little time in loops over elements, so -O3 would only make them larger and slower to build.
foreach(layer ir passes schedule stream api)
  target_compile_options(swath_${layer} PRIVATE $<$<CONFIG:Release>:-O2>)
endforeach()
target_compile_options(swath_import PRIVATE $<$<CONFIG:Release>:-Os>)

# Users link to all the layers in one library, shared or static, and see only the public headers.
get_property(objects GLOBAL PROPERTY SWATH_OBJECTS)
add_library(swath SHARED ${objects})
add_library(swath_static STATIC ${objects})
foreach(library swath swath_static)
  add_library(swath::${library} ALIAS ${library})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME swath LINKER_LANGUAGE CXX)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_features(${library} PUBLIC cxx_std_23)
  target_link_libraries(${library} PRIVATE Threads::Threads)
  if(SWATH_WITH_ONEDNN)
    target_link_libraries(${library} PRIVATE DNNL::dnnl ${OpenMP_CXX_LIB_NAMES})
  endif()
endforeach()

# A C program's linker does not bring the C++ runtime by itself.
target_link_libraries(swath_static INTERFACE $<$<LINK_LANGUAGE:C>:stdc++> $<$<LINK_LANGUAGE:C>:m>)

# Until 1.0, each minor version may change the binary interface.
set_target_properties(swath PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(swath PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
