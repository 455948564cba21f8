# Libraries come from the system. A missing one stops here, with the line that installs it.

function(swath_missing name debian_package)
  message(FATAL_ERROR "${name} was not found. On Debian or Ubuntu, run:\n"
                      "  sudo apt-get install ${debian_package}")
endfunction()

macro(swath_find_package name debian_package)
  find_package(${name} QUIET)
  if(NOT ${name}_FOUND)
    swath_missing(${name} ${debian_package})
  endif()
endmacro()

# Defines `target` for a library of which only the headers are used.
function(swath_find_headers target header debian_package)
  find_path(${target}_INCLUDE_DIR ${header})
  if(NOT ${target}_INCLUDE_DIR)
    swath_missing(${header} ${debian_package})
  endif()
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE ${${target}_INCLUDE_DIR})
endfunction()

find_package(Threads REQUIRED)
swath_find_headers(fmt_headers fmt/format.h libfmt-dev)
swath_find_headers(flatbuffers_headers flatbuffers/flatbuffers.h libflatbuffers-dev)
find_program(FLATC flatc)
if(NOT FLATC)
  swath_missing(flatc flatbuffers-compiler)
endif()
swath_find_headers(highway_headers hwy/highway.h libhwy-dev)
swath_find_headers(protozero_headers protozero/pbf_message.hpp libprotozero-dev)
target_compile_definitions(fmt_headers INTERFACE FMT_HEADER_ONLY)
# Otherwise reading a number needs its library.
target_compile_definitions(flatbuffers_headers INTERFACE FLATBUFFERS_LOCALE_INDEPENDENT=0)

if(SWATH_WITH_ONEDNN)
  find_package(dnnl 3 CONFIG REQUIRED)
  find_package(OpenMP REQUIRED)
  # conda-forge's build needs its own, newer C++ runtime, which lies beside it at run time.
  set_property(TARGET DNNL::dnnl APPEND PROPERTY INTERFACE_LINK_OPTIONS LINKER:--allow-shlib-undefined)
endif()
