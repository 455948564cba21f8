# Defines `target` for a C library that ships no CMake package.
function(swath_find_library target library header debian_package)
  swath_find_headers(${target} ${header} ${debian_package})
  find_library(${target}_LIBRARY ${library})
  if(NOT ${target}_LIBRARY)
    swath_missing(lib${library} ${debian_package})
  endif()
  target_link_libraries(${target} INTERFACE ${${target}_LIBRARY})
endfunction()

swath_find_package(CLI11 libcli11-dev)
swath_find_package(nlohmann_json nlohmann-json3-dev)
swath_find_library(stb_library stb stb/stb_image_resize.h libstb-dev)
swath_find_library(sound_library sndfile sndfile.h libsndfile1-dev)
swath_find_library(exif_library exif libexif/exif-data.h libexif-dev)

add_executable(swath_cli
  arguments.cpp assignment.cpp bench.cpp compare.cpp elements.cpp files.cpp inputs.cpp inspect.cpp
  json.cpp labels.cpp main.cpp npy.cpp outputs.cpp photo.cpp photo_tensor.cpp profile.cpp
  profile_figures.cpp profile_page.cpp run.cpp sound.cpp sound_tensor.cpp stream.cpp summary.cpp
  text.cpp)
# With the engine linked in, the command runs from wherever it is copied to.
target_link_libraries(swath_cli PRIVATE
  swath_static CLI11::CLI11 exif_library fmt_headers nlohmann_json::nlohmann_json stb_library
  sound_library)
set_target_properties(swath_cli PROPERTIES
  OUTPUT_NAME swath
  UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# CLI11 takes a minute to optimise and microseconds to run.
set_source_files_properties(arguments.cpp PROPERTIES
  COMPILE_DEFINITIONS SWATH_VERSION="${PROJECT_VERSION}"
  COMPILE_OPTIONS -O0)

if(SKBUILD)
  install(TARGETS swath_cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
else()
  install(TARGETS swath_cli)
endif()
