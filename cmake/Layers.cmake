# Makes the objects of `target` part of the libraries that users link to.
function(swath_ship target)
  set_property(GLOBAL APPEND PROPERTY SWATH_OBJECTS $<TARGET_OBJECTS:${target}>)
endfunction()

# swath_layer(<name> SOURCES <files...> USES <targets...>)
#
# Each folder of src/ is one static library, swath_<name>, which its tests link to directly.
function(swath_layer name)
  cmake_parse_arguments(LAYER "" "" "SOURCES;USES" ${ARGN})
  add_library(swath_${name} STATIC ${LAYER_SOURCES})
  target_include_directories(swath_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include
                                                  ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(swath_${name} PUBLIC ${LAYER_USES})
  swath_ship(swath_${name})

  # Compiling a folder as one unit instantiates the headers' templates once, not once for each file.
  set_target_properties(swath_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source ${LAYER_SOURCES})
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${name}/${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
