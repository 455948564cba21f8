// A verified TFLite or Circle file. The verifier checks offsets, and these accessors check indices.

#pragma once

#include <optional>
#include <string>

#include "base/errors.h"
#include "import/storage.h"
#include "ir/ops/quantized.h"
#include "schema_generated.h"

namespace swath::import::tflite {

using Port = ir::Combine::Port;

// A list that a file may leave out, as a copy. Its numbers need not be aligned.
template <typename Result, typename T>
std::vector<Result> to_vector(const flatbuffers::Vector<T>* list) {
  if (list == nullptr) return {};
  if constexpr (std::is_arithmetic_v<T>) {
    std::vector<T> numbers(list->size());
    std::copy_n(list->Data(), numbers.size() * sizeof(T),
                reinterpret_cast<std::uint8_t*>(numbers.data()));
    return {numbers.begin(), numbers.end()};
  } else {
    return {list->begin(), list->end()};
  }
}

template <typename T>
const T& item(const flatbuffers::Vector<flatbuffers::Offset<T>>* list, int64_t index,
              std::string_view what) {
  if (list == nullptr || index < 0 || index >= list->size())
    throw malformed("there is no {} {}", what, index);
  return *list->Get(static_cast<flatbuffers::uoffset_t>(index));
}

// A tensor of the file.
struct Declaration {
  std::string name;
  DType dtype = DType::kFloat32;
  Shape shape;  // With a negative size where it varies.
  std::optional<ir::Constant> constant;
  bool is_variable = false;

  // Empty unless it is quantised.
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  int axis = 0;

  // Whether it is bytes with one scale. Its value in the graph is then uint8, whatever its type.
  bool has_port() const;
  // Of that uint8 value.
  Port port() const;
};

class File {
 public:
  explicit File(Storage storage);

  bool is_circle() const { return is_circle_; }
  std::string description() const { return flatbuffers::GetString(model_->description()); }
  const file::Subgraph& subgraph(int64_t index) const;
  const file::OperatorCode& code_of(const file::Operator& op) const {
    return item(model_->codes(), op.code_index(), "operator code");
  }
  Declaration tensor(const file::Subgraph& graph, int64_t index) const;

 private:
  std::optional<Bytes> elements_of(const file::Tensor& tensor) const;

  Storage storage_;
  bool is_circle_;
  const file::Model* model_;
};

std::string name_of(const file::Subgraph& graph, int64_t tensor);

}  // namespace swath::import::tflite
