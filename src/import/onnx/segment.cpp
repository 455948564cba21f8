#include "import/onnx/segment.h"

#include <cstring>
#include <set>

#include "base/errors.h"
#include "import/deferred.h"
#include "import/known_values.h"
#include "ir/fold_dims.h"

namespace swath::import::onnx {
namespace {

const Shape& merge(ShapesSeen& seen, std::string_view name, const Shape& shape) {
  Shape& merged = seen.try_emplace(name, shape).first->second;
  if (merged.size() != shape.size()) merged = shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (merged[axis] != shape[axis]) merged[axis] = -1;
  }
  return merged;
}

}  // namespace

// One try at importing the nodes.
class Segment::Attempt {
 public:
  // With `exact`, it assumes all sizes, and the elements of the variables so named.
  Attempt(Segment& segment, const Source& source, const Variables& variables,
          const std::set<std::string_view>* exact)
      : segment_(segment),
        source_(source),
        variables_(variables),
        exact_(exact),
        scope_(builder_, source.tensors, source.needed,
               [this](const std::string& name) { return assume(name); }) {
    segment.assumptions_.clear();
    segment.inputs_.clear();
  }

  std::optional<Deferred> add(std::size_t node) {
    try {
      scope_.add_node(*source_.needed.nodes[node]);
      return std::nullopt;
    } catch (const Deferred& deferred) {
      return deferred;
    }
  }

  void compile(std::size_t first, const Script::Host& host) {
    for (std::size_t node = first; node < segment_.end_; ++node) {
      for (const std::string& name : source_.needed.nodes[node]->outputs) {
        const auto reader = source_.last_readers.find(name);
        if (reader != source_.last_readers.end() && reader->second >= segment_.end_) hand_on(name);
      }
    }
    if (!segment_.outputs_.empty()) segment_.model_ = host.compile(builder_.graph());
  }

 private:
  ir::Value assume(const std::string& name) {
    const auto& [tensor, is_constant] = variables_.at(name);
    Assumption& assumed = segment_.assumptions_.emplace_back(
        Assumption{name, tensor.dtype(), tensor.shape(), std::nullopt, is_constant});
    if (is_constant || (exact_ != nullptr && exact_->contains(name))) {
      // What is kept for later runs must not be the caller's memory.
      const bool is_kept = !is_constant && tensor.size() <= ir::kMaxFoldedElements;
      assumed.elements = is_kept ? tensor.copy() : tensor;
      return builder_.constant(*assumed.elements);
    }
    if (exact_ == nullptr) assumed.shape = merge(source_.shapes_seen, name, tensor.shape());
    ir::Type type{tensor.dtype()};
    for (const int64_t size : assumed.shape) {
      type.shape.push_back(size >= 0 ? ir::Dim(size)
                                     : builder_.new_symbol(formatted("{}_{}", name, type.rank())));
    }
    segment_.inputs_.push_back(name);
    return builder_.input(name, std::move(type));
  }

  void hand_on(const std::string& name) {
    const ir::Value value = scope_.value_of(name);
    if (const auto tensor = known_table({builder_, value})) {
      segment_.known_outputs_[name] = {*tensor, /*is_constant=*/exact_ == nullptr};
    } else {
      builder_.output(name, value);
      segment_.outputs_.push_back(name);
    }
  }

  Segment& segment_;
  const Source& source_;
  const Variables& variables_;
  const std::set<std::string_view>* exact_;
  ir::Builder builder_;
  Scope scope_;
};

Segment::Segment(const Source& source, std::size_t first, const Variables& variables,
                 const Script::Host& host)
    : end_(first) {
  Attempt general(*this, source, variables, nullptr);
  while (end_ < source.needed.nodes.size() && !general.add(end_)) ++end_;
  if (end_ > first) {
    general.compile(first, host);
    return;
  }
  const NodeProto& node = *source.needed.nodes[first];
  if (!node.graphs().empty()) return;

  for (std::set<std::string_view> asked_for;;) {
    Attempt exact(*this, source, variables, &asked_for);
    const std::optional<Deferred> deferred = exact.add(first);
    if (!deferred) {
      ++end_;
      exact.compile(first, host);
      return;
    }
    if (!deferred->input || !asked_for.insert(node.inputs[*deferred->input]).second) {
      throw past_limit("{}: a list of sizes or numbers is too long", origin_of(node).to_string());
    }
  }
}

bool Segment::is_worth_keeping() const {
  return std::ranges::all_of(assumptions_, [](const Assumption& assumed) {
    return !assumed.elements || assumed.is_constant ||
           assumed.elements->size() <= ir::kMaxFoldedElements;
  });
}

bool Segment::suits(const Variables& variables) const {
  return std::ranges::all_of(assumptions_, [&](const Assumption& assumed) {
    const auto& [tensor, is_constant] = variables.at(assumed.name);
    const auto fits = [](int64_t wanted, int64_t size) { return wanted < 0 || wanted == size; };
    if (tensor.dtype() != assumed.dtype ||
        !std::ranges::equal(assumed.shape, tensor.shape(), fits)) {
      return false;
    }
    if (!assumed.elements || tensor.size() == 0) return true;
    if (assumed.is_constant) return is_constant && tensor.data() == assumed.elements->data();
    return std::memcmp(tensor.data(), assumed.elements->data(), tensor.size_in_bytes()) == 0;
  });
}

void Segment::run(Variables& variables, const Script::Host& host) const {
  for (const auto& [name, variable] : known_outputs_) variables[name] = variable;
  if (!model_) return;
  std::vector<Tensor> inputs;
  inputs.reserve(inputs_.size());
  for (const std::string_view name : inputs_) inputs.push_back(variables.at(name).tensor);
  std::vector<Tensor> outputs = host.run(*model_, inputs);
  for (std::size_t i = 0; i < outputs.size(); ++i) variables[outputs_[i]] = {std::move(outputs[i])};
}

}  // namespace swath::import::onnx
