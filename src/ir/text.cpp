#include "ir/text.h"

#include <vector>

#include "base/format.h"
#include "ir/elements.h"

namespace swath::ir {
namespace {

constexpr int64_t kMaxShownElements = 8;

std::string elements_text(const Constant& constant) {
  if (checked_product(constant.shape()) > kMaxShownElements) return "...";
  const auto join = [&]<typename Wide>(std::type_identity<Wide>) {
    return formatted("{}", fmt::join(widen<Wide>(constant.tensor()), ", "));
  };
  // As a double, the float 0.1 would print as 0.10000000149011612.
  if (constant.dtype() == DType::kFloat32) return join(std::type_identity<float>{});
  return visit_wide_type(constant.dtype(), join);
}

}  // namespace

std::string to_text(const Graph& graph) {
  std::string text;
  std::vector<std::string> names(graph.size());
  int named_count = 0;
  const auto define = [&](Value value, const std::string& definition) {
    names[value] = formatted("%{}", named_count++);
    text += formatted("{} = {} : {}\n", names[value], definition, graph[value].type.to_string());
  };

  for (const Port& input : graph.inputs()) {
    define(input.value, formatted("input \"{}\"", input.name));
  }
  const std::vector<int> readers = graph.count_live_readers();
  for (Value value = 0; value < graph.size(); ++value) {
    if (readers[value] == 0) continue;
    const Node& node = graph[value];
    if (const Constant* constant = node.constant()) {
      names[value] = formatted("{}{{{}}}", node.type.to_string(), elements_text(*constant));
    } else if (const Op* op = node.op()) {
      std::vector<std::string> operands;
      for (const Value input : node.inputs) operands.push_back(names[input]);
      define(value, formatted("{}({})", to_string(*op), fmt::join(operands, ", ")));
    }
  }
  for (const Port& output : graph.outputs()) {
    text += formatted("output \"{}\" = {}\n", output.name, names[output.value]);
  }
  return text;
}

}  // namespace swath::ir
