// One node of the file, as an operator's expansion sees it.
//
// It notes which inputs and attributes are asked for, so that any other is refused rather than
// ignored. Every accessor throws an Error that names what is missing or wrong.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "import/deferred.h"
#include "import/idioms.h"
#include "import/onnx/messages.h"
#include "import/onnx/tensors.h"
#include "import/operand.h"

namespace swath::import::onnx {

class Node {
 public:
  struct Context {
    ir::Builder& builder;
    TensorReader& tensors;
    const std::unordered_set<std::string_view>& needed_values;
    int64_t opset;
  };

  // `inputs` has an entry for each that `proto` lists.
  Node(const NodeProto& proto, std::vector<std::optional<Operand>> inputs, Context context);

  ir::Builder& builder() const { return context_.builder; }
  int64_t opset() const { return context_.opset; }

  Operand constant(const Tensor& tensor) const { return {builder(), builder().constant(tensor)}; }

  // Inputs.

  bool has_input(int index);
  Operand input(int index);
  Operand input_with_rank(int index, int least_rank);

  // One or more.
  std::vector<Operand> inputs();

  // The elements of an input. These throw Deferred until they are known. Sizes may be symbolic.
  Tensor known_tensor(int index);
  ir::Dims known_sizes(int index);
  Shape known_integers(int index);
  std::vector<double> known_numbers(int index);
  double known_number(int index);

  // A list that is the attribute `name` before `opset_of_input`, and input `index` from then on.
  std::optional<ir::Dims> moved_list(std::string_view name, int index, int opset_of_input);

  // Outputs, counting those that are left out.

  int output_count() const { return static_cast<int>(proto_.outputs.size()); }
  bool has_output(int index) const;

  // Whether the graph's results depend on this output.
  bool is_read(int index) const;

  // Attributes. `T` is one of the types in AttributeProto::Content.

  template <typename T>
  std::optional<T> attribute(std::string_view name) {
    const AttributeProto::Content* content = find(name);
    if (content == nullptr) return std::nullopt;
    if (const T* value = std::get_if<T>(content)) return *value;
    throw malformed("the attribute {} has the wrong type", name);
  }

  template <typename T>
  T required(std::string_view name) {
    if (auto value = attribute<T>(name)) return *std::move(value);
    throw malformed("the attribute {} is missing", name);
  }

  int64_t integer(std::string_view name, int64_t fallback);
  double real(std::string_view name, float fallback);
  bool flag(std::string_view name, bool fallback = false);
  int64_t positive(std::string_view name, std::optional<int64_t> fallback = std::nullopt);
  std::optional<Operand> tensor(std::string_view name);

  // What a string attribute stands for. The first choice is the default.
  template <typename T>
  T choice(std::string_view name, std::initializer_list<std::pair<std::string_view, T>> choices) {
    const auto text = attribute<std::string>(name);
    for (const auto& [spelling, meaning] : choices) {
      if (!text || *text == spelling) return meaning;
    }
    throw unsupported("{} \"{}\" is not supported", name, *text);
  }

  // Accepts an attribute that cannot change the result.
  void allow(std::string_view name) { find(name); }

  // Throws if the node has an input or an attribute that was never asked for.
  void expect_all_read() const;

 private:
  const AttributeProto::Content* find(std::string_view name);

  const NodeProto& proto_;
  std::vector<std::optional<Operand>> inputs_;
  Context context_;
  int inputs_read_ = 0;
  std::vector<const AttributeProto*> unread_attributes_;
};

// Checks the range of each, and that none is repeated.
Axes resolve_axes(const ir::Dims& axes, int rank);

}  // namespace swath::import::onnx
