# Operators are tested from Python, beside ONNX Runtime. This keeps their page in step with them.
add_executable(list_operators list_operators.cpp)
target_link_libraries(list_operators PRIVATE swath_import)
add_test(NAME operators_page
  COMMAND sh -c "$<TARGET_FILE:list_operators> | diff ${PROJECT_SOURCE_DIR}/docs/operators.md -")
