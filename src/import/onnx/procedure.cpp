#include "import/onnx/procedure.h"

#include <mutex>

#include "base/errors.h"
#include "import/onnx/control_flow.h"
#include "import/onnx/segment.h"

namespace swath::import::onnx {
namespace {

// For each node that a segment starts at.
constexpr std::size_t kMaxSegments = 16;

void read_all_tensors(GraphProto& graph, TensorReader& reader) {
  const auto read = [&](TensorProto& tensor) {
    with_context([&] { return formatted("tensor \"{}\"", tensor.name); },
                 [&] { tensor.elements = reader.read(tensor).tensor(); });
  };
  std::ranges::for_each(graph.initializers, read);
  for (NodeProto& node : graph.nodes) {
    for (AttributeProto& attribute : node.attributes) {
      if (auto* const tensor = std::get_if<TensorProto>(&attribute.content)) read(*tensor);
    }
    for (GraphProto* const inner : node.graphs()) read_all_tensors(*inner, reader);
  }
}

void list_layers(const GraphProto& graph, std::vector<ir::Origin>& layers) {
  for (const NodeProto* const node : find_needed(graph).nodes) {
    if (node->op_type != "Constant") layers.push_back(origin_of(*node));
    for (const GraphProto* const inner : node->graphs()) list_layers(*inner, layers);
  }
}

class Procedure {
 public:
  explicit Procedure(const GraphProto& graph)
      : graph_(graph), needed_(find_needed(graph)), segments_(needed_.nodes.size()) {
    for (std::size_t index = 0; const NodeProto* const node : needed_.nodes) {
      node->for_each_name_read([&](const std::string& name) { last_readers_[name] = index; });
      for (const GraphProto* const inner : node->graphs()) {
        inner_[inner] = std::make_unique<Procedure>(*inner);
      }
      ++index;
    }
    for (const ValueInfoProto& output : graph.outputs)
      last_readers_[output.name] = segments_.size();
  }

  // `variables` holds the inputs, and what the graph takes from those around it. `trips` counts the
  // runs of inner graphs.
  std::vector<Tensor> run(Variables variables, const Script::Host& host, int64_t& trips) {
    for (const TensorProto& tensor : graph_.initializers) {
      variables.try_emplace(tensor.name, Variable{*tensor.elements, /*is_constant=*/true});
    }
    for (std::size_t next = 0; next < needed_.nodes.size();) {
      const std::shared_ptr<const Segment> segment = segment_at(next, variables, host);
      if (segment->end() > next) {
        segment->run(variables, host);
        next = segment->end();
      } else {
        const NodeProto& node = *needed_.nodes[next++];
        with_context([&] { return origin_of(node).to_string(); },
                     [&] { run_inner(node, variables, host, trips); });
      }
      std::erase_if(variables, [&](const auto& named) {
        const auto reader = last_readers_.find(named.first);
        return reader == last_readers_.end() || reader->second < next;
      });
    }
    std::vector<Tensor> outputs;
    for (const ValueInfoProto& output : graph_.outputs) {
      outputs.push_back(variables.at(output.name).tensor);
    }
    return outputs;
  }

 private:
  std::shared_ptr<const Segment> segment_at(std::size_t first, const Variables& variables,
                                            const Script::Host& host) {
    const std::scoped_lock lock(mutex_);
    std::vector<std::shared_ptr<const Segment>>& kept = segments_[first];
    const auto found =
        std::ranges::find_if(kept, [&](const auto& one) { return one->suits(variables); });
    if (found != kept.end()) {
      std::rotate(kept.begin(), found, found + 1);
      return kept.front();
    }
    auto segment = std::make_shared<const Segment>(
        Segment::Source{needed_, last_readers_, tensors_, shapes_seen_}, first, variables, host);
    if (segment->is_worth_keeping()) kept.insert(kept.begin(), segment);
    if (kept.size() > kMaxSegments) kept.pop_back();
    return segment;
  }

  void run_inner(const NodeProto& node, Variables& variables, const Script::Host& host,
                 int64_t& trips) {
    std::vector<std::optional<Tensor>> inputs;
    for (const std::string& name : node.inputs) {
      inputs.push_back(name.empty() ? std::nullopt : std::optional(variables.at(name).tensor));
    }
    const auto run_graph = [&](const GraphProto& graph, std::vector<Tensor> arguments) {
      if (arguments.size() != graph.inputs.size()) {
        throw malformed("the body takes {} inputs, but gets {}", graph.inputs.size(),
                        arguments.size());
      }
      expect_few_trips(++trips);
      Variables visible;
      for (const std::string& name : graph.captures) visible[name] = variables.at(name);
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        visible[graph.inputs[i].name] = {std::move(arguments[i])};
      }
      return inner_.at(&graph)->run(std::move(visible), host, trips);
    };
    const std::vector<Tensor> outputs = run_control_flow(node, inputs, run_graph);
    if (outputs.size() < node.outputs.size()) {
      throw malformed("it has {} outputs, but its graph gives {}", node.outputs.size(),
                      outputs.size());
    }
    for (std::size_t i = 0; i < node.outputs.size(); ++i) variables[node.outputs[i]] = {outputs[i]};
  }

  const GraphProto& graph_;
  Needed needed_;
  std::unordered_map<std::string_view, std::size_t> last_readers_;
  std::unordered_map<const GraphProto*, std::unique_ptr<Procedure>> inner_;

  std::mutex mutex_;
  TensorReader tensors_{Storage(Bytes()), std::nullopt};  // All have been read.
  ShapesSeen shapes_seen_;
  std::vector<std::vector<std::shared_ptr<const Segment>>> segments_;  // The last used first.
};

class OnnxScript final : public Script {
 public:
  OnnxScript(GraphProto graph, std::vector<std::string> inputs)
      : graph_(std::move(graph)), inputs_(std::move(inputs)), procedure_(graph_) {}

  std::vector<TensorInfo> outputs() const override {
    std::vector<TensorInfo> infos;
    for (const ValueInfoProto& output : graph_.outputs) {
      TensorInfo& info = infos.emplace_back(TensorInfo{output.name});
      if (output.data_type) info.dtype = element_type(*output.data_type);
      for (const auto& [size, name] : output.shape.value_or(ValueInfoProto::Dimensions())) {
        info.shape.push_back(size >= 0 ? TensorInfo::Size(size) : name.empty() ? "?" : name);
      }
    }
    return infos;
  }

  std::vector<ir::Origin> layers() const override {
    std::vector<ir::Origin> found;
    list_layers(graph_, found);
    return found;
  }

  std::vector<Tensor> run(std::span<const Tensor> inputs, const Host& host) override {
    Variables variables;
    for (std::size_t i = 0; i < inputs.size(); ++i) variables[inputs_[i]] = {inputs[i]};
    int64_t trips = 0;
    return procedure_.run(std::move(variables), host, trips);
  }

 private:
  GraphProto graph_;
  std::vector<std::string> inputs_;
  Procedure procedure_;
};

}  // namespace

std::shared_ptr<Script> make_script(GraphProto graph, std::vector<std::string> inputs,
                                    TensorReader& tensors) {
  read_all_tensors(graph, tensors);
  return std::make_shared<OnnxScript>(std::move(graph), std::move(inputs));
}

}  // namespace swath::import::onnx
