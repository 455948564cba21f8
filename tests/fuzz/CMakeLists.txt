function(swath_fuzzer name)
  add_executable(fuzz_${name} ${ARGN})
  target_link_libraries(fuzz_${name} PRIVATE swath_static fmt_headers)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

swath_fuzzer(onnx model.cpp)
swath_fuzzer(tflite model.cpp)
swath_fuzzer(circle model.cpp)
target_compile_definitions(fuzz_tflite PRIVATE SWATH_IDENTIFIER="TFL3")
target_compile_definitions(fuzz_circle PRIVATE SWATH_IDENTIFIER="CIR0")

swath_fuzzer(npy npy.cpp ${PROJECT_SOURCE_DIR}/cli/npy.cpp)
target_include_directories(fuzz_npy PRIVATE ${PROJECT_SOURCE_DIR}/cli)
