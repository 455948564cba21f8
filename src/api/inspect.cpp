#include "swath/inspect.h"

#include "api/dissection.h"
#include "api/graph_engine.h"
#include "api/options.h"
#include "base/errors.h"
#include "ir/binding.h"
#include "ir/ops/rules.h"
#include "ir/receptive_field.h"
#include "passes/optimize.h"

namespace swath {
namespace {

using Layer = Inspection::Layer;

Inspection::Window describe_window(const ir::Window& window, int64_t groups) {
  Inspection::Window result{.groups = groups};
  for (const ir::WindowAxis& axis : window) {
    result.kernel.push_back(axis.taps);
    result.strides.push_back(axis.stride);
    result.dilations.push_back(axis.dilation);
    result.pads.emplace_back(axis.pad_begin, axis.pad_end);
    if (axis.padding == ir::Padding::kSameUpper) result.padding = Padding::kSameUpper;
    if (axis.padding == ir::Padding::kSameLower) result.padding = Padding::kSameLower;
  }
  return result;
}

std::string without_attributes(const std::string& text) { return text.substr(0, text.find('{')); }

// Describes the layers of one graph, and adds them to an inspection.
class Surveyor {
 public:
  // `part` is null if the inputs are unknown.
  Surveyor(const ir::Graph& graph, const Part* part, Inspection& result)
      : graph_(graph), result_(result), is_counted_(graph.size()) {
    if (!part) return;
    binding_ = ir::bind(graph, part->inputs);
    runs_ = part->runs;
  }

  void add_file_layers() {
    for (const std::vector<ir::Value>& values : group_by_origin(graph_))
      add(values, graph_[values[0]].origin.op_type);
  }

  void add_operations() {
    for (const std::vector<ir::Value>& values : group_by_origin(graph_)) {
      for (const ir::Value value : values)
        add({&value, 1}, without_attributes(ir::to_string(*graph_[value].op())));
    }
  }

 private:
  void add(std::span<const ir::Value> values, std::string type) {
    const ir::Node& last = graph_[values.back()];
    const ir::Dims shape =
        binding_ ? ir::type_of({}, binding_->shapes[values.back()]).shape : last.type.shape;
    Layer layer{.name = last.origin.name,
                .type = std::move(type),
                .output = TensorInfo{.dtype = last.type.dtype, .shape = describe(shape)}};
    if (binding_) layer.multiply_adds = 0;
    for (const ir::Value value : values) {
      note_window(graph_[value], layer);
      for (const ir::Value input : graph_[value].inputs)
        layer.parameters += count_once(input, graph_[value]);
      if (binding_) *layer.multiply_adds += checked_multiply(runs_, multiply_adds(value));
    }
    *result_.parameters += layer.parameters;
    if (binding_) *result_.multiply_adds += *layer.multiply_adds;
    result_.layers.push_back(std::move(layer));
  }

  static void note_window(const ir::Node& node, Layer& layer) {
    if (const auto* pool = node.as<ir::Pool>()) layer.window = describe_window(pool->window, 1);
    const auto* const conv = node.as<ir::Conv>();
    if (!conv) return;
    if (!conv->window.empty()) layer.window = describe_window(conv->window, conv->groups);
    for (const ir::Pointwise& step : conv->epilogue)
      layer.fused.push_back(without_attributes(ir::text_of(step)));
  }

  // Lone numbers and lists of sizes are no parameters, though one filter's bias is.
  int64_t count_once(ir::Value value, const ir::Node& reader) {
    const ir::Constant* const constant = graph_[value].constant();
    if (!constant || is_counted_[value]) return 0;
    const int64_t count = checked_product(constant->shape());
    if ((count == 1 && !reader.as<ir::Conv>()) || constant->dtype() == DType::kInt64) return 0;
    is_counted_[value] = true;
    *result_.weight_bytes += count * static_cast<int64_t>(size_of(constant->dtype()));
    return count;
  }

  int64_t multiply_adds(ir::Value value) const {
    const ir::Node& node = graph_[value];
    const auto input = [&](int index) { return binding_->shapes[node.inputs[index]]; };
    // Each vector along the last axis of `vectors` meets all the weights.
    const auto meeting = [](const Shape& vectors, const Shape& weights) {
      return checked_multiply(checked_product(std::span(vectors).first(vectors.size() - 1)),
                              checked_product(weights));
    };
    const Shape& output = binding_->shapes[value];
    if (const auto* conv = node.as<ir::Conv>())
      return meeting(conv->transposed ? input(ir::Conv::kData) : output, input(ir::Conv::kWeights));
    if (node.as<ir::Recur>()) return meeting(output, input(ir::Recur::kRecurrence));
    if (node.as<ir::MatMul>()) return checked_multiply(checked_product(output), input(0).back());
    return 0;
  }

  const ir::Graph& graph_;
  Inspection& result_;
  std::vector<bool> is_counted_;
  std::optional<ir::Binding> binding_;
  int64_t runs_ = 1;
};

void survey(const ir::Graph& graph, const Part* part, const InspectOptions& options,
            Inspection& result) {
  if (!options.optimized) return Surveyor(graph, part, result).add_file_layers();
  const ir::Graph optimized = passes::optimize(graph, options.engine.memory_limit.has_value());
  Surveyor(optimized, part, result).add_operations();
}

std::vector<Inspection::ReceptiveField> find_receptive_fields(const ir::Graph& graph) {
  // Stands in for each size that varies. Usual strides divide it, and a few of them multiply
  // safely.
  constexpr int64_t kTypicalSize = 3 << 9;
  std::vector<int64_t> symbols;
  for (const ir::Port& port : graph.inputs()) {
    for (const ir::Dim& size : graph[port.value].type.shape)
      symbols.resize(std::max<std::size_t>(symbols.size(), size.symbol_index().value_or(-1) + 1),
                     kTypicalSize);
  }
  std::vector<Inspection::ReceptiveField> found;
  const int rank = graph.inputs().empty() ? 0 : graph[graph.inputs()[0].value].type.rank();
  for (int axis = 0; axis < rank; ++axis) {
    const auto fields = ir::receptive_fields(graph, symbols, axis);
    const bool ends_early = std::ranges::any_of(
        graph.outputs(), [&](const ir::Port& port) { return !fields[port.value]; });
    int64_t widest = 0;
    for (ir::Value value = 0; value < graph.size(); ++value) {
      if (graph[value].as<ir::Conv>() || graph[value].as<ir::Pool>() ||
          graph[value].as<ir::Resize>())
        widest = std::max(widest, fields[value].value_or(0));
    }
    if (widest > 1) found.push_back({axis, widest, ends_early});
  }
  return found;
}

int64_t working_bytes(const Part& part, const Options& options) {
  GraphEngine engine(part.graph, target_for(options),
                     std::make_shared<platform::ThreadPool>(thread_count(options)));
  return engine.plan_for(part.inputs)->bytes();
}

Inspection inspect(const import::Imported& imported, const InspectOptions& options) {
  Inspection result;
  if (imported.script && !options.inputs) {
    for (const ir::Origin& origin : imported.script->layers())
      result.layers.push_back({origin.name, origin.op_type});
    return result;
  }
  result.parameters = result.weight_bytes = 0;
  if (!imported.script) result.receptive_fields = find_receptive_fields(imported.graph);
  if (!options.inputs) {
    survey(imported.graph, nullptr, options, result);
    return result;
  }
  result.multiply_adds = result.working_bytes = 0;
  const auto run_if_script = [](const ir::Graph&, const Model* compiled, auto inputs) {
    return compiled ? compiled->run(inputs) : std::vector<Tensor>();
  };
  for (const Part& part : dissect(imported, *options.inputs, options.engine, run_if_script).parts) {
    survey(part.graph, &part, options, result);
    *result.working_bytes += working_bytes(part, options.engine);
  }
  return result;
}

}  // namespace

Inspection inspect(const std::filesystem::path& path, const InspectOptions& options) {
  return with_context(
      [&] { return path.string(); },
      [&] { return inspect(import::from_file(path, options.engine.outputs), options); });
}

}  // namespace swath
