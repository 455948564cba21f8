#include "npy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <ranges>
#include <sstream>
#include <utility>

#include "errors.h"

namespace swath::cli {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";

struct TypeCode {
  DType dtype;
  std::string_view code;
};

// clang-format off
constexpr auto kTypeCodes = std::to_array<TypeCode>({
    {DType::kFloat16, "f2"}, {DType::kFloat32, "f4"}, {DType::kFloat64, "f8"}, {DType::kBool, "b1"},
    {DType::kInt8, "i1"},  {DType::kInt16, "i2"},  {DType::kInt32, "i4"},  {DType::kInt64, "i8"},
    {DType::kUInt8, "u1"}, {DType::kUInt16, "u2"}, {DType::kUInt32, "u4"}, {DType::kUInt64, "u8"}});
// clang-format on

struct Header {
  DType dtype;
  Shape shape;
  bool big_endian;
  bool fortran_order;
};

// Removes `count` bytes from the front of `bytes`, and returns them.
std::string_view take(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) throw bad_usage("the file is cut off");
  return std::exchange(bytes, bytes.substr(count)).substr(0, count);
}

// The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
// This returns the text from the value of `key` onwards.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  const std::size_t start = header.find_first_not_of(": ", colon);
  if (start == std::string_view::npos) throw bad_usage("the .npy header has no {}", key);
  return header.substr(start);
}

DType parse_dtype(std::string_view description) {
  if (description.starts_with('[')) throw bad_usage("the array holds records, not numbers");
  const std::string_view quoted = description.substr(0, description.find_first_of(",}"));
  const auto* const type = std::ranges::find_if(kTypeCodes, [&](const TypeCode& known) {
    return quoted.size() == 5 && quoted.substr(2, 2) == known.code;  // As in '<f4'.
  });
  if (type == kTypeCodes.end()) {
    throw bad_usage("the array's type is {}, not a float, an integer or a bool", quoted);
  }
  return type->dtype;
}

Shape parse_shape(std::string_view tuple) {
  std::string sizes(tuple.substr(1, tuple.find(')') - 1));
  std::ranges::replace(sizes, ',', ' ');
  std::istringstream stream(sizes);
  Shape shape;
  constexpr std::size_t kMostAxes = 64;  // As in numpy.
  for (int64_t size = 0; !(stream >> std::ws).eof(); shape.push_back(size)) {
    if (!(stream >> size) || size < 0 || shape.size() == kMostAxes)
      throw bad_usage("the .npy header has a malformed shape");
  }
  return shape;
}

Header take_header(std::string_view& bytes) {
  take(bytes, kMagic.size());
  const int version = static_cast<unsigned char>(take(bytes, 2).front());
  if (version < 1 || version > 3) throw bad_usage("the .npy version {} is unknown", version);

  uint32_t length = 0;
  const std::string_view length_bytes = take(bytes, version == 1 ? 2 : 4);
  std::memcpy(&length, length_bytes.data(), length_bytes.size());

  const std::string_view header = take(bytes, length);
  const std::string_view description = value_of(header, "descr");
  return {.dtype = parse_dtype(description),
          .shape = parse_shape(value_of(header, "shape")),
          .big_endian = description[1] == '>',
          .fortran_order = value_of(header, "fortran_order").starts_with("True")};
}

// Where a Fortran-order file keeps the element that has `index` in row-major order.
int64_t fortran_index(int64_t index, const Shape& shape) {
  int64_t result = 0;
  for (const int64_t size : std::views::reverse(shape)) {
    result = result * size + index % size;
    index /= size;
  }
  return result;
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(kMagic); }

Tensor decode_npy(std::string_view bytes) {
  const Header header = take_header(bytes);
  // Sized with no allocation, since a damaged header may claim terabytes.
  const Tensor claimed = Tensor::borrow(header.dtype, header.shape, nullptr);
  const std::string_view data = take(bytes, claimed.size_in_bytes());

  if (!header.fortran_order && !header.big_endian && header.dtype != DType::kBool)
    return Tensor::borrow(header.dtype, header.shape, data.data()).copy();

  Tensor tensor(header.dtype, header.shape);
  const std::size_t width = size_of(header.dtype);
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const int64_t source = header.fortran_order ? fortran_index(i, header.shape) : i;
    char* element = static_cast<char*>(tensor.data()) + i * width;
    data.copy(element, width, source * width);
    if (header.big_endian) std::reverse(element, element + width);
    if (header.dtype == DType::kBool) *element = static_cast<char>(*element != 0);
  }
  return tensor;
}

std::string encode_npy(const Tensor& tensor) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kPrefixSize = kMagic.size() + 4;  // With the version and the length.

  std::string header =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  std::ranges::find(kTypeCodes, tensor.dtype(), &TypeCode::dtype)->code,
                  fmt::join(tensor.shape(), ", "), tensor.rank() == 1 ? "," : "");
  header.append(kAlignment - 1 - (kPrefixSize + header.size()) % kAlignment, ' ');
  header += '\n';

  std::string bytes(kMagic);
  bytes += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  bytes += header;
  bytes.append(static_cast<const char*>(tensor.data()), tensor.size_in_bytes());
  return bytes;
}

}  // namespace swath::cli
