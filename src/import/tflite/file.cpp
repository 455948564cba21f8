#include "import/tflite/file.h"

#include <cmath>

#include "import/printable.h"
#include "import/quantized.h"
#include "ir/elements.h"
#include "ir/type.h"

namespace swath::import::tflite {
namespace {

DType element_type(int code) {
  using enum DType;
  // clang-format off
  switch (code) {
    case 0:  return kFloat32;
    case 1:  return kFloat16;
    case 2:  return kInt32;
    case 3:  return kUInt8;
    case 4:  return kInt64;
    case 5:  throw unsupported("strings are not supported");
    case 6:  return kBool;
    case 7:  return kInt16;
    case 9:  return kInt8;
    case 10: return kFloat64;
    case 12: return kUInt64;
    case 15: return kUInt32;
    case 16: return kUInt16;
    case 8:
    case 11: throw unsupported("complex numbers are not supported");
    default: throw unsupported("element type {} is not supported", code);
  }
  // clang-format on
}

void read_quantization(const file::Quantization& given, Declaration& tensor) {
  if (given.details_type() != 0)
    throw unsupported("custom and blockwise quantisation are not supported");
  tensor.scales = to_vector<float>(given.scale());
  if (tensor.scales.empty()) return;
  if (tensor.dtype == DType::kInt16) throw unsupported("16-bit quantisation is not supported");
  Shape zero_points = to_vector<int64_t>(given.zero_point());
  if (zero_points.size() <= 1)
    zero_points.resize(tensor.scales.size(), zero_points.empty() ? 0 : int64_t{zero_points[0]});
  tensor.zero_points.assign(zero_points.begin(), zero_points.end());
  if (!ir::is_byte(tensor.dtype)) return;

  tensor.axis = given.axis();
  const int64_t count = std::ssize(tensor.scales);
  const bool has_axis = tensor.axis >= 0 && tensor.axis < std::ssize(tensor.shape);
  if (std::ssize(zero_points) != count ||
      (count > 1 && (!has_axis || tensor.shape[tensor.axis] != count))) {
    throw malformed("{} scales and {} zero points do not suit axis {} of {}", count,
                    zero_points.size(), tensor.axis, tensor.shape);
  }
  for (const int64_t zero_point : zero_points) unsigned_zero_point(zero_point, tensor.dtype);
  for (const float scale : tensor.scales) {
    if (!std::isfinite(scale) || scale < 0) throw malformed("a scale is {}", scale);
  }
}

}  // namespace

bool Declaration::has_port() const { return ir::is_byte(dtype) && scales.size() == 1; }

Port Declaration::port() const {
  if (!has_port()) throw malformed("tensor \"{}\" must be 8-bit, with one scale", name);
  return {scales[0], unsigned_zero_point(zero_points[0], dtype)};
}

File::File(Storage storage)
    : storage_(std::move(storage)),
      is_circle_(flatbuffers::BufferHasIdentifier(storage_.bytes().data(), "CIR0")),
      model_(file::GetModel(storage_.bytes().data())) {
  const Bytes bytes = storage_.bytes();
  flatbuffers::Verifier verifier(
      reinterpret_cast<const std::uint8_t*>(bytes.data()),
      std::min<std::size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1));
  if (!file::VerifyModelBuffer(verifier)) {
    throw malformed("the {} file is damaged or cut off", is_circle_ ? "Circle" : "TFLite");
  }
}

const file::Subgraph& File::subgraph(int64_t index) const {
  const file::Subgraph& graph = item(model_->subgraphs(), index, "subgraph");
  if (is_circle_ && graph.data_format() != 0)
    throw unsupported("channels-first Circle files are not supported");
  return graph;
}

std::optional<Bytes> File::elements_of(const file::Tensor& tensor) const {
  if (tensor.sparsity() != nullptr || tensor.stored_otherwise() != 0) {
    throw unsupported("sparse, compressed and external tensors are not supported");
  }
  if (tensor.buffer() == 0) return std::nullopt;
  const file::Buffer& buffer = item(model_->buffers(), tensor.buffer(), "buffer");
  if (buffer.data() != nullptr && buffer.data()->size() > 0) {
    return std::as_bytes(std::span(buffer.data()->data(), buffer.data()->size()));
  }
  if (buffer.offset() <= 1) return std::nullopt;
  const Bytes all = storage_.bytes();
  if (buffer.offset() > all.size() || buffer.size() > all.size() - buffer.offset())
    throw malformed("the file is cut off");
  return all.subspan(buffer.offset(), buffer.size());
}

Declaration File::tensor(const file::Subgraph& graph, int64_t index) const {
  const file::Tensor& given = item(graph.tensors(), index, "tensor");
  Declaration tensor{.name = name_of(graph, index),
                     .shape = to_vector<int64_t>(given.shape()),
                     .is_variable = given.is_variable()};
  with_context(
      [&] { return formatted("tensor \"{}\"", tensor.name); },
      [&] {
        tensor.dtype = element_type(given.type());
        ir::validate(ir::type_of(tensor.dtype, tensor.shape));
        if (given.quantization() != nullptr) read_quantization(*given.quantization(), tensor);
        const std::optional<Bytes> elements = elements_of(given);
        const Shape signature = to_vector<int64_t>(given.shape_signature());
        if (elements || (checked_product(tensor.shape) == 0 && signature.empty())) {
          tensor.constant =
              storage_.part(elements.value_or(Bytes())).as_constant(tensor.dtype, tensor.shape);
        } else if (signature.size() == tensor.shape.size() && !tensor.is_variable) {
          tensor.shape = signature;
        }
      });
  return tensor;
}

std::string name_of(const file::Subgraph& graph, int64_t tensor) {
  const flatbuffers::String* const name = item(graph.tensors(), tensor, "tensor").name();
  return name != nullptr && name->size() > 0 ? printable(name->string_view())
                                             : formatted("tensor_{}", tensor);
}

}  // namespace swath::import::tflite
