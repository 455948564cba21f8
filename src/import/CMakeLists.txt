swath_layer(import
  SOURCES convolution.cpp float_sizes.cpp import.cpp known_values.cpp operand.cpp printable.cpp resample.cpp
          storage.cpp
          onnx/control_flow.cpp onnx/functions.cpp onnx/input_shapes.cpp onnx/procedure.cpp
          onnx/scope.cpp onnx/segment.cpp onnx/ops/detection.cpp onnx/ops/selecting.cpp
          onnx/importer.cpp onnx/messages.cpp onnx/node.cpp onnx/operators.cpp onnx/tensors.cpp
          onnx/wire.cpp onnx/wiring.cpp
          onnx/ops/activation.cpp onnx/ops/arithmetic.cpp onnx/ops/constant.cpp
          onnx/ops/convolution.cpp onnx/ops/fourier.cpp onnx/ops/indexing.cpp onnx/ops/logic.cpp
          onnx/ops/matrix.cpp onnx/ops/normalization.cpp onnx/ops/pooling.cpp onnx/ops/recurrent.cpp
          onnx/ops/reduction.cpp onnx/ops/reshaping.cpp onnx/ops/resizing.cpp onnx/ops/sampling.cpp
          onnx/ops/slicing.cpp onnx/ops/window_attributes.cpp
  USES swath_ir swath_reference protozero_headers)
