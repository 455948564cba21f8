#include "arrays.h"

#include <fmt/format.h>
#include <nanobind/ndarray.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace swath::python {
namespace {

namespace nb = nanobind;

struct ElementType {
  DType ours;
  nb::dlpack::dtype theirs;
};

template <typename T>
constexpr ElementType kTypeOf = {dtype_of<T>(), nb::dtype<T>()};

constexpr ElementType kFloat16 = {DType::kFloat16,
                                  {.code = nb::dtype<float>().code, .bits = 16, .lanes = 1}};

constexpr std::array kElementTypes = {kTypeOf<float>,    kTypeOf<double>,   kFloat16,
                                      kTypeOf<bool>,     kTypeOf<int8_t>,   kTypeOf<int16_t>,
                                      kTypeOf<int32_t>,  kTypeOf<int64_t>,  kTypeOf<uint8_t>,
                                      kTypeOf<uint16_t>, kTypeOf<uint32_t>, kTypeOf<uint64_t>};

// Returns nothing unless the engine can read the elements where they are.
template <typename... Constraints>
std::optional<Tensor> share(nb::handle object) {
  nb::ndarray<Constraints..., nb::c_contig, nb::device::cpu> array;
  if (!nb::try_cast(object, array, /*convert=*/false) || !array.is_valid()) return std::nullopt;
  const auto* type = std::ranges::find(kElementTypes, array.dtype(), &ElementType::theirs);
  if (type == kElementTypes.end()) return std::nullopt;
  if (reinterpret_cast<std::uintptr_t>(array.data()) % array.itemsize() != 0) return std::nullopt;

  Shape shape(array.shape_ptr(), array.shape_ptr() + array.ndim());
  // The engine never writes to an input. nanobind takes the GIL itself to let go of the array.
  std::shared_ptr<void> elements(const_cast<void*>(static_cast<const void*>(array.data())),
                                 [array](void*) {});
  return Tensor(type->ours, std::move(shape), std::move(elements));
}

}  // namespace

Tensor to_tensor(nb::handle array, std::string_view name) {
  if (auto tensor = share<nb::ro>(array)) return *std::move(tensor);

  const nb::module_ numpy = nb::module_::import_("numpy");
  const bool is_only_dlpack = nb::hasattr(array, "__dlpack__") && !nb::hasattr(array, "__array__");
  const nb::object given = numpy.attr(is_only_dlpack ? "from_dlpack" : "asarray")(array);
  const nb::object dtype = given.attr("dtype");
  const nb::object native = dtype.attr("newbyteorder")("=");
  if (auto tensor = share<nb::ro>(given.attr("astype")(native, "C"))) return *std::move(tensor);

  throw Error(Error::Kind::kBadArgument,
              fmt::format("the input \"{}\" must be an array of floats, integers or bools, but is "
                          "{} with dtype {}",
                          name, nb::inst_name(array).c_str(), nb::str(dtype).c_str()));
}

Tensor to_writable_tensor(nb::handle array, std::string_view name) {
  if (auto tensor = share(array)) return *std::move(tensor);
  throw Error(
      Error::Kind::kBadArgument,
      fmt::format("the array for the output \"{}\" must be writable, aligned and C-contiguous",
                  name));
}

nb::object to_array(Tensor tensor) {
  auto* kept = new Tensor(std::move(tensor));
  const nb::capsule owner(kept,
                          [](void* pointer) noexcept { delete static_cast<Tensor*>(pointer); });
  const std::vector<std::size_t> shape(kept->shape().begin(), kept->shape().end());
  const auto* type = std::ranges::find(kElementTypes, kept->dtype(), &ElementType::ours);
  return nb::ndarray<nb::numpy>(kept->data(), shape.size(), shape.data(), owner, nullptr,
                                type->theirs)
      .cast();
}

}  // namespace swath::python
