// Loads any bytes as a model of one format, and runs it. Only a swath::Error may come of that.
#include "swath/model.h"

#include <cstring>
#include <string_view>

namespace {

#ifndef SWATH_IDENTIFIER
#define SWATH_IDENTIFIER "none"  // For ONNX.
#endif

constexpr std::int64_t kVaryingSize = 6;
constexpr double kMostInputElements = 1 << 16;

bool is_of_this_format(std::string_view bytes) {
  const std::string_view identifier = bytes.substr(std::min<std::size_t>(4, bytes.size()), 4);
  const bool has_identifier = identifier == "TFL3" || identifier == "CIR0";
  return (has_identifier ? identifier : "none") == SWATH_IDENTIFIER;
}

// Nothing if it would be large. Its elements are zeros and ones, in the lowest byte of integers and
// as small floats, so that they serve as indices and sizes too.
std::optional<swath::Tensor> make_input(const swath::TensorInfo& info) {
  swath::Shape shape;
  double elements = 1;
  for (const swath::TensorInfo::Size& size : info.shape) {
    shape.push_back(std::holds_alternative<std::int64_t>(size) ? std::get<std::int64_t>(size)
                                                               : kVaryingSize);
    elements *= static_cast<double>(shape.back());
  }
  if (elements > kMostInputElements) return std::nullopt;
  swath::Tensor tensor(info.dtype, shape);
  auto* const bytes = static_cast<unsigned char*>(tensor.data());
  const std::size_t width = swath::size_of(info.dtype);
  const bool is_float = swath::name_of(info.dtype).starts_with("float");
  std::memset(bytes, 0, tensor.size_in_bytes());
  for (std::int64_t i = 0; i < tensor.size(); i += 2)
    bytes[i * width + (is_float ? width - 1 : 0)] = is_float ? 0x3f : 1;
  return tensor;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  if (!is_of_this_format({data, size})) return -1;
  const swath::Model model = swath::load(std::as_bytes(std::span(data, size)), {.threads = 1});
  std::vector<swath::Tensor> inputs;
  for (const swath::TensorInfo& info : model.inputs()) {
    const std::optional<swath::Tensor> input = make_input(info);
    if (!input) return 0;
    inputs.push_back(*input);
  }
  model.run(inputs, [](double) { return false; });  // A long run ends at its first report.
  return 0;
} catch (const swath::Error&) {
  return 0;
}
