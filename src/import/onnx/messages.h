// The parts of onnx.proto that decide what a model computes, as plain structs.
//
// Elements of tensors stay in the file. Declared types of inner values are left out, and those of
// outputs are only hints, since real files get them wrong.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "import/onnx/wire.h"
#include "swath/model.h"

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
  std::optional<Tensor> elements;  // Once read for good.
};

struct GraphProto;

struct AttributeProto {
  // Empty for the types that no supported operator takes.
  using Content = std::variant<std::monostate, std::int64_t, float, std::string, TensorProto,
                               std::vector<std::int64_t>, std::vector<float>,
                               std::vector<std::string>, std::shared_ptr<GraphProto>>;

  std::string name;
  Content content;
  std::string reference;  // In a function: the attribute of its call that this stands for.
};

struct NodeProto {
  std::string name;
  std::string op_type;  // Outside the standard domain, with its own in front: "com.example.Op".

  // An empty name stands for one that is left out.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;

  std::vector<AttributeProto> attributes;
  std::int64_t opset = 0;  // Of the standard domain. `inline_functions` sets it.

  // Null unless there is such an attribute of this type.
  template <typename T>
  const T* find(std::string_view attribute) const {
    const auto found = std::ranges::find(attributes, attribute, &AttributeProto::name);
    return found == attributes.end() ? nullptr : std::get_if<T>(&found->content);
  }

  // The graphs among its attributes.
  std::vector<GraphProto*> graphs() const;

  // Visits its inputs, and what its graphs take from around it.
  void for_each_name_read(const std::function<void(const std::string&)>& visit) const;
};

struct ValueInfoProto {
  struct Dimension {
    std::int64_t size = -1;  // Negative if it varies.
    std::string name;
  };

  using Dimensions = std::vector<Dimension>;

  std::string name;
  std::optional<std::int64_t> data_type;  // Only a tensor has one.
  std::optional<Dimensions> shape;
};

struct GraphProto {
  std::string name;
  std::string description;
  std::vector<NodeProto> nodes;
  std::vector<TensorProto> initializers;
  std::vector<ValueInfoProto> inputs;
  std::vector<ValueInfoProto> outputs;
  std::vector<std::string> captures;  // Names from the graphs around it. `find_captures` sets them.
};

struct FunctionProto {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<NodeProto> nodes;
  std::vector<AttributeProto> defaults;
  std::optional<std::int64_t> opset;
};

struct ModelProto {
  Metadata metadata;
  std::map<std::string, FunctionProto> functions;  // By the op_type that calls them.
  std::optional<GraphProto> graph;
  std::optional<std::int64_t> opset;  // Of the standard domain.
};

ModelProto parse_model(Bytes bytes);

}  // namespace swath::import::onnx
