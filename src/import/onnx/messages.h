// The parts of onnx.proto that decide what a model computes, as plain structs.
//
// Elements of tensors stay in the file. Declared types of outputs and inner values are left out,
// since real files get them wrong.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "import/onnx/wire.h"

namespace swath::import::onnx {

struct TensorProto {
  std::string name;
  std::int64_t data_type = 0;
  Shape dims;

  // The elements are in one of these places.
  Bytes raw_data;
  std::vector<Field> float_data;    // With double_data.
  std::vector<Field> integer_data;  // int32_data, int64_data or uint64_data.
  std::map<std::string, std::string> external_data;
  bool is_external = false;
};

struct AttributeProto {
  // Empty for the types that no supported operator takes.
  using Content =
      std::variant<std::monostate, std::int64_t, float, std::string, TensorProto,
                   std::vector<std::int64_t>, std::vector<float>, std::vector<std::string>>;

  std::string name;
  Content content;
};

struct NodeProto {
  std::string name;
  std::string op_type;  // Outside the standard domain, with its own in front: "com.example.Op".

  // An empty name stands for one that is left out.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;

  std::vector<AttributeProto> attributes;
};

struct ValueInfoProto {
  struct Dimension {
    std::int64_t size = -1;  // Negative if it varies.
    std::string name;
  };

  std::string name;
  std::optional<std::int64_t> data_type;  // Only a tensor has one.
  std::optional<std::vector<Dimension>> shape;
};

struct GraphProto {
  std::vector<NodeProto> nodes;
  std::vector<TensorProto> initializers;
  std::vector<ValueInfoProto> inputs;
  std::vector<std::string> outputs;
};

struct ModelProto {
  std::optional<GraphProto> graph;
  std::optional<std::int64_t> opset;  // Of the standard domain.
};

ModelProto parse_model(Bytes bytes);

}  // namespace swath::import::onnx
