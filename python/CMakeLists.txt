find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  swath_missing("Python with its headers" python3-dev)
endif()

execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT nanobind_ROOT)
  message(FATAL_ERROR "nanobind was not found. Run:\n  ${Python_EXECUTABLE} -m pip install nanobind")
endif()
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(swath_python NOMINSIZE NB_SUPPRESS_WARNINGS arrays.cpp calls.cpp conv.cpp
                    descriptions.cpp module.cpp stream.cpp)
target_link_libraries(swath_python PRIVATE swath_static fmt_headers)
target_compile_definitions(swath_python PRIVATE SWATH_VERSION="${PROJECT_VERSION}")
# Keep the engine's names private, or another copy of it in the process could take their place.
target_link_options(swath_python PRIVATE LINKER:--exclude-libs,ALL)
# nanobind's own sources are not ours to keep free of warnings.
target_compile_options(nanobind-static PRIVATE -w)

# The build folder holds a whole package, so the tests import it with no second build for a wheel.
set(package ${CMAKE_CURRENT_BINARY_DIR}/swath)
set_target_properties(swath_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} swath/*.py*)
foreach(file ${package_files})
  configure_file(${file} ${file} COPYONLY)
endforeach()

if(SKBUILD)
  install(TARGETS swath_python DESTINATION swath COMPONENT wheel)
endif()
