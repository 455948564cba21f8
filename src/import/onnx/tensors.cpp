#include "import/onnx/tensors.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/errors.h"

namespace swath::import::onnx {
namespace {

namespace fs = std::filesystem;

// The elements of the typed fields, laid out as raw_data would hold them.
std::vector<std::byte> join_typed_data(const TensorProto& tensor, DType dtype) {
  std::vector<std::byte> bytes;
  for (const Field& piece : tensor.float_data) {
    bytes.insert(bytes.end(), piece.payload.begin(), piece.payload.end());
  }
  // Narrower types, float16 among them, lie in the low bits of each integer.
  std::vector<std::int64_t> integers;
  for (const Field& piece : tensor.integer_data) piece.append_to(integers);
  for (const std::int64_t& integer : integers) {
    const Bytes low_bytes = std::as_bytes(std::span(&integer, 1)).first(size_of(dtype));
    bytes.insert(bytes.end(), low_bytes.begin(), low_bytes.end());
  }
  return bytes;
}

std::size_t parse_byte_count(std::string_view text, std::size_t fallback) {
  if (text.empty()) return fallback;
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw malformed("\"{}\" is not a number of bytes", text);
  }
  return count;
}

// Where `location` leads once links are followed. A model must not read the machine's other files.
fs::path confined_path(const fs::path& folder, const fs::path& location) {
  const auto stays_inside = [](const fs::path& path) {
    return !path.empty() && path.is_relative() && std::count(path.begin(), path.end(), "..") == 0;
  };
  if (stays_inside(location)) {
    std::error_code code;
    fs::path path = fs::canonical(folder / location, code);
    if (code) throw bad_argument("cannot read the file: {}", code.message());
    if (stays_inside(fs::relative(path, folder, code))) return path;
  }
  throw malformed("the file must lie inside the model's folder");
}

}  // namespace

DType element_type(std::int64_t data_type) {
  // clang-format off
  switch (data_type) {
    case 1:  return DType::kFloat32;
    case 2:  return DType::kUInt8;
    case 3:  return DType::kInt8;
    case 4:  return DType::kUInt16;
    case 5:  return DType::kInt16;
    case 6:  return DType::kInt32;
    case 7:  return DType::kInt64;
    case 8:  throw unsupported("strings are not supported");
    case 9:  return DType::kBool;
    case 10: return DType::kFloat16;
    case 11: return DType::kFloat64;
    case 12: return DType::kUInt32;
    case 13: return DType::kUInt64;
    default: break;
  }
  // clang-format on
  constexpr std::int64_t kFirstNamed = 14;
  constexpr auto kNames = std::to_array<std::string_view>(
      {"complex64", "complex128", "bfloat16", "float8e4m3fn", "float8e4m3fnuz", "float8e5m2",
       "float8e5m2fnuz", "uint4", "int4", "float4e2m1", "float8e8m0", "uint2", "int2", "float6e2m3",
       "float6e3m2"});
  if (data_type < kFirstNamed || data_type >= kFirstNamed + std::ssize(kNames)) {
    throw malformed("{} is not an element type", data_type);
  }
  throw unsupported("the element type {} is not supported", kNames[data_type - kFirstNamed]);
}

ir::Constant TensorReader::read(const TensorProto& tensor) {
  if (tensor.elements) return ir::Constant(*tensor.elements);
  const DType dtype = element_type(tensor.data_type);
  const Shape& shape = tensor.dims;
  if (std::ranges::any_of(shape, [](std::int64_t size) { return size < 0; })) {
    throw malformed("the shape {} has a negative size", shape);
  }
  if (tensor.is_external) return external_part(tensor.external_data).as_constant(dtype, shape);
  if (!tensor.raw_data.empty()) return model_.part(tensor.raw_data).as_constant(dtype, shape);

  const bool takes_float_data = dtype == DType::kFloat32 || dtype == DType::kFloat64;
  if (!(takes_float_data ? tensor.integer_data : tensor.float_data).empty()) {
    throw malformed("the elements are in the field of another type than {}", name_of(dtype));
  }
  // One packed run of floats, as writers make it, is raw data under another name.
  if (tensor.float_data.size() == 1) {
    return model_.part(tensor.float_data.front().payload).as_constant(dtype, shape);
  }
  const std::vector<std::byte> joined = join_typed_data(tensor, dtype);
  return ir::Constant(Storage(joined).as_constant(dtype, shape).tensor());
}

std::vector<std::string> TensorReader::external_files() const {
  std::vector<std::string> locations;
  for (const auto& [location, file] : external_files_) locations.push_back(location);
  return locations;
}

Storage TensorReader::external_part(std::map<std::string, std::string> entries) {
  const std::string& location = entries["location"];
  const auto where = [&] { return formatted("external data \"{}\"", location); };
  return with_context(where, [&] {
    const Storage& file = external_file(location);
    const std::size_t size = file.bytes().size();
    const std::size_t offset = parse_byte_count(entries["offset"], 0);
    const std::size_t length = parse_byte_count(entries["length"], size - std::min(offset, size));
    if (offset > size || length > size - offset) {
      throw malformed("the file is cut off: it has {} bytes, but {} are expected at offset {}",
                      size, length, offset);
    }
    return file.part(file.bytes().subspan(offset, length));
  });
}

const Storage& TensorReader::external_file(const std::string& location) {
  if (!folder_) throw bad_argument("a model with external data must be loaded from its path");
  if (!external_files_.contains(location)) {
    external_files_.emplace(location, Storage(confined_path(*folder_, location)));
  }
  return external_files_.at(location);
}

}  // namespace swath::import::onnx
