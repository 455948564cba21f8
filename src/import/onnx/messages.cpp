// Each function reads one message of onnx.proto, whose field numbers its enum repeats.
#include "import/onnx/messages.h"

#include "base/errors.h"
#include "base/limits.h"

namespace swath::import::onnx {
namespace {

bool is_standard_domain(std::string_view domain) { return domain.empty() || domain == "ai.onnx"; }

std::pair<std::string, std::string> parse_entry(const Field& message) {
  enum { kKey = 1, kValue = 2 };
  std::pair<std::string, std::string> entry;
  for (const Field& field : message.fields()) {
    if (field.number == kKey) entry.first = field.text();
    if (field.number == kValue) entry.second = field.text();
  }
  return entry;
}

TensorProto parse_tensor(const Field& message) {
  enum { kDims = 1, kDataType = 2, kName = 8, kRaw = 9, kExternal = 13, kLocation = 14 };
  enum { kFloats = 4, kInt32s = 5, kInt64s = 7, kDoubles = 10, kUInt64s = 11 };
  TensorProto tensor;
  for (const Field& field : message.fields()) {
    // clang-format off
    switch (field.number) {
      case kDims:     field.append_to(tensor.dims); break;
      case kDataType: tensor.data_type = field.integer(); break;
      case kName:     tensor.name = field.text(); break;
      case kRaw:      tensor.raw_data = field.bytes(); break;
      case kExternal: tensor.external_data.insert(parse_entry(field)); break;
      case kLocation: tensor.is_external = field.integer() != 0; break;
      case kFloats:
      case kDoubles:  tensor.float_data.push_back(field); break;
      case kInt32s:
      case kInt64s:
      case kUInt64s:  tensor.integer_data.push_back(field); break;
      default: break;
    }
    // clang-format on
  }
  return tensor;
}

// What a node's op_type is, in a call of this operator or function.
std::string full_name(const std::string& domain, const std::string& name,
                      const std::string& overload) {
  return (is_standard_domain(domain) ? "" : domain + ".") + name +
         (overload.empty() ? "" : ":" + overload);
}

// `depth` counts the graphs around the message.
GraphProto parse_graph(const Field& message, int depth);

AttributeProto parse_attribute(const Field& message, int depth) {
  enum { kName = 1, kFloat, kInteger, kString, kTensor, kGraph, kFloats, kIntegers, kStrings };
  enum { kType = 20, kReference };
  enum {
    kIsFloat = 1,
    kIsInteger,
    kIsString,
    kIsTensor,
    kIsGraph,
    kIsFloats,
    kIsIntegers,
    kIsStrings
  };

  // Writers may leave out a zero or an empty list, so only the type says what there is.
  std::int64_t type = 0;
  std::string name;
  float real = 0;
  std::int64_t integer = 0;
  std::string text;
  std::string reference;
  TensorProto tensor;
  GraphProto graph;
  std::vector<float> reals;
  std::vector<std::int64_t> integers;
  std::vector<std::string> texts;
  // clang-format off
  for (const Field& field : message.fields()) {
    switch (field.number) {
      case kType:     type = field.integer(); break;
      case kName:     name = field.text(); break;
      case kFloat:    real = field.real(); break;
      case kInteger:  integer = field.integer(); break;
      case kString:   text = field.text(); break;
      case kTensor:   tensor = parse_tensor(field); break;
      case kGraph:    graph = parse_graph(field, depth + 1); break;
      case kReference: reference = field.text(); break;
      case kFloats:   field.append_to(reals); break;
      case kIntegers: field.append_to(integers); break;
      case kStrings:  texts.push_back(field.text()); break;
      default: break;
    }
  }
  if (!reference.empty()) return {name, {}, reference};
  switch (type) {
    case kIsFloat:    return {name, real};
    case kIsInteger:  return {name, integer};
    case kIsString:   return {name, std::move(text)};
    case kIsTensor:   return {name, std::move(tensor)};
    case kIsGraph:    return {name, std::make_shared<GraphProto>(std::move(graph))};
    case kIsFloats:   return {name, std::move(reals)};
    case kIsIntegers: return {name, std::move(integers)};
    case kIsStrings:  return {name, std::move(texts)};
    default:          return {name};
  }
  // clang-format on
}

NodeProto parse_node(const Field& message, int depth) {
  enum { kInput = 1, kOutput, kName, kOpType, kAttribute, kDomain = 7, kOverload };
  NodeProto node;
  std::string domain;
  std::string overload;
  for (const Field& field : message.fields()) {
    if (field.number == kInput) node.inputs.push_back(field.text());
    if (field.number == kOutput) node.outputs.push_back(field.text());
    if (field.number == kName) node.name = field.text();
    if (field.number == kOpType) node.op_type = field.text();
    if (field.number == kAttribute) node.attributes.push_back(parse_attribute(field, depth));
    if (field.number == kDomain) domain = field.text();
    if (field.number == kOverload) overload = field.text();
  }
  node.op_type = full_name(domain, node.op_type, overload);
  return node;
}

ValueInfoProto::Dimension parse_dimension(const Field& message) {
  enum { kSize = 1, kName = 2 };
  ValueInfoProto::Dimension dimension;
  for (const Field& field : message.fields()) {
    if (field.number == kSize) dimension.size = field.integer();
    if (field.number == kName) dimension.name = field.text();
  }
  return dimension;
}

std::vector<ValueInfoProto::Dimension> parse_shape(const Field& message) {
  enum { kDimension = 1 };
  std::vector<ValueInfoProto::Dimension> shape;
  for (const Field& field : message.fields()) {
    if (field.number == kDimension) shape.push_back(parse_dimension(field));
  }
  return shape;
}

void parse_type(const Field& message, ValueInfoProto& value) {
  enum { kTensorType = 1 };
  enum { kDataType = 1, kShape = 2 };
  for (const Field& kind : message.fields()) {
    if (kind.number != kTensorType) continue;
    for (const Field& field : kind.fields()) {
      if (field.number == kDataType) value.data_type = field.integer();
      if (field.number == kShape) value.shape = parse_shape(field);
    }
  }
}

ValueInfoProto parse_value_info(const Field& message) {
  enum { kName = 1, kType = 2 };
  ValueInfoProto value;
  for (const Field& field : message.fields()) {
    if (field.number == kName) value.name = field.text();
    if (field.number == kType) parse_type(field, value);
  }
  return value;
}

GraphProto parse_graph(const Field& message, int depth) {
  if (depth > kMaxNesting) throw past_limit("graphs nest over {} deep", kMaxNesting);
  enum {
    kNode = 1,
    kName = 2,
    kInitializer = 5,
    kDescription = 10,
    kInput = 11,
    kOutput = 12,
    kSparseInitializer = 15
  };
  GraphProto graph;
  for (const Field& field : message.fields()) {
    if (field.number == kName) graph.name = field.raw_text();
    if (field.number == kDescription) graph.description = field.raw_text();
    if (field.number == kNode) graph.nodes.push_back(parse_node(field, depth));
    if (std::ssize(graph.nodes) > kMaxNodes) throw past_limit("it has over {} nodes", kMaxNodes);
    if (field.number == kInitializer) graph.initializers.push_back(parse_tensor(field));
    if (field.number == kInput) graph.inputs.push_back(parse_value_info(field));
    if (field.number == kOutput) graph.outputs.push_back(parse_value_info(field));
    if (field.number == kSparseInitializer) throw unsupported("sparse tensors are not supported");
  }
  return graph;
}

std::pair<std::string, std::string> parse_property(const Field& message) {
  enum { kKey = 1, kValue };
  std::pair<std::string, std::string> property;
  for (const Field& field : message.fields()) {
    if (field.number == kKey) property.first = field.raw_text();
    if (field.number == kValue) property.second = field.raw_text();
  }
  return property;
}

void parse_metadata(const Field& field, Metadata& metadata) {
  enum { kProducer = 2, kDomain = 4, kVersion, kDescription, kProperty = 14 };
  if (field.number == kProducer) metadata.producer = field.raw_text();
  if (field.number == kDomain) metadata.domain = field.raw_text();
  if (field.number == kVersion) metadata.version = field.integer();
  if (field.number == kDescription) metadata.description = field.raw_text();
  if (field.number == kProperty) metadata.properties.insert(parse_property(field));
}

void parse_opset(const Field& message, std::optional<std::int64_t>& opset) {
  enum { kDomain = 1, kVersion = 2 };
  std::string domain;
  std::int64_t version = 0;
  for (const Field& field : message.fields()) {
    if (field.number == kDomain) domain = field.text();
    if (field.number == kVersion) version = field.integer();
  }
  if (is_standard_domain(domain)) opset = version;
}

std::pair<std::string, FunctionProto> parse_function(const Field& message) {
  enum { kName = 1, kInput = 4, kOutput, kNode = 7, kOpset = 9, kDomain, kDefault, kOverload = 13 };
  FunctionProto function;
  std::string name;
  std::string domain;
  std::string overload;
  for (const Field& field : message.fields()) {
    if (field.number == kName) name = field.text();
    if (field.number == kDomain) domain = field.text();
    if (field.number == kOverload) overload = field.text();
    if (field.number == kInput) function.inputs.push_back(field.text());
    if (field.number == kOutput) function.outputs.push_back(field.text());
    if (field.number == kNode) function.nodes.push_back(parse_node(field, 0));
    if (field.number == kDefault) function.defaults.push_back(parse_attribute(field, 0));
    if (field.number == kOpset) parse_opset(field, function.opset);
  }
  return {full_name(domain, name, overload), std::move(function)};
}

}  // namespace

std::vector<GraphProto*> NodeProto::graphs() const {
  std::vector<GraphProto*> found;
  for (const AttributeProto& attribute : attributes) {
    const auto* const graph = std::get_if<std::shared_ptr<GraphProto>>(&attribute.content);
    if (graph != nullptr) found.push_back(graph->get());
  }
  return found;
}

void NodeProto::for_each_name_read(const std::function<void(const std::string&)>& visit) const {
  for (const std::string& input : inputs) {
    if (!input.empty()) visit(input);
  }
  for (const GraphProto* const graph : graphs()) std::ranges::for_each(graph->captures, visit);
}

ModelProto parse_model(Bytes bytes) {
  enum { kGraph = 7, kOpset = 8, kFunction = 25 };
  ModelProto model;
  for (const Field& field : fields_of(bytes)) {
    if (field.number == kGraph) model.graph = parse_graph(field, 0);
    if (field.number == kOpset) parse_opset(field, model.opset);
    if (field.number == kFunction) model.functions.insert(parse_function(field));
    parse_metadata(field, model.metadata);
  }
  return model;
}

}  // namespace swath::import::onnx
