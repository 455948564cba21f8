# Generating at configure time lets the linter run before a build.
set(schema ${CMAKE_CURRENT_SOURCE_DIR}/tflite/schema.fbs)
execute_process(COMMAND ${FLATC} --cpp --cpp-std c++17 -o ${PROJECT_BINARY_DIR}/generated ${schema}
                COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema})
target_include_directories(flatbuffers_headers INTERFACE ${PROJECT_BINARY_DIR}/generated)

swath_layer(import
  SOURCES
    convolution.cpp float_sizes.cpp idioms.cpp import.cpp known_values.cpp operand.cpp printable.cpp
    quantized.cpp resample.cpp storage.cpp suppression.cpp
    onnx/control_flow.cpp onnx/functions.cpp onnx/importer.cpp onnx/input_shapes.cpp
    onnx/lone_node.cpp onnx/messages.cpp onnx/node.cpp onnx/operators.cpp onnx/procedure.cpp
    onnx/scope.cpp onnx/segment.cpp onnx/tensors.cpp onnx/wire.cpp onnx/wiring.cpp
    onnx/ops/activation.cpp onnx/ops/arithmetic.cpp onnx/ops/constant.cpp onnx/ops/convolution.cpp
    onnx/ops/detection.cpp onnx/ops/fourier.cpp onnx/ops/indexing.cpp onnx/ops/integer_products.cpp
    onnx/ops/logic.cpp onnx/ops/matrix.cpp onnx/ops/normalization.cpp onnx/ops/pooling.cpp
    onnx/ops/quantization.cpp onnx/ops/recurrent.cpp onnx/ops/reduction.cpp onnx/ops/reshaping.cpp
    onnx/ops/resizing.cpp onnx/ops/sampling.cpp onnx/ops/selecting.cpp onnx/ops/slicing.cpp
    onnx/ops/window_attributes.cpp
    tflite/file.cpp tflite/importer.cpp tflite/node.cpp tflite/operators.cpp tflite/scope.cpp
    tflite/ops/activation.cpp tflite/ops/arithmetic.cpp tflite/ops/convolution.cpp
    tflite/ops/detection.cpp tflite/ops/moving.cpp tflite/ops/reducing.cpp tflite/ops/slicing.cpp
    tflite/ops/state.cpp
  USES swath_ir swath_reference flatbuffers_headers protozero_headers)
