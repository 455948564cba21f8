// All that is behind a Model. An ordinary network has a GraphEngine, and one whose control flow or
// shapes depend on its data has a ScriptEngine.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ir/graph.h"
#include "swath/model.h"

namespace swath {

namespace stream {
class Pipeline;
}

std::vector<TensorInfo::Size> describe(const ir::Dims& shape);

class Model::Engine {
 public:
  struct Ports {
    std::vector<TensorInfo> inputs;
    std::vector<TensorInfo> outputs;
    std::vector<std::string> unused_inputs;  // A call may still name them.
  };

  explicit Engine(Ports ports) : ports_(std::move(ports)) {}
  virtual ~Engine() = default;

  const Ports& ports() const { return ports_; }
  const Metadata& metadata() const { return metadata_; }
  void set_metadata(Metadata metadata) { metadata_ = std::move(metadata); }

  // Each has the contract of its namesake in Model.
  virtual int threads() const = 0;
  virtual std::vector<Tensor> run(std::span<const Tensor> inputs, const Progress& progress) = 0;
  virtual void run(std::span<const Tensor> inputs, std::span<Tensor> outputs,
                   const Progress& progress) = 0;
  virtual Profile profile(std::span<const Tensor> inputs, int runs) = 0;

  // Leaves the results in `outputs`, of which it may write into any that already fits.
  virtual void run_reusing(std::span<const Tensor> inputs, std::vector<Tensor>& outputs,
                           const Progress& progress) {
    outputs = run(inputs, progress);
  }

  virtual void reset() {}
  // What its streams along `axis` share.
  virtual std::shared_ptr<stream::Pipeline> pipeline(int axis) = 0;

  // Notes the scales of the inputs and outputs so named.
  void add_scales(const std::map<std::string, Scale>& scales);

 protected:
  static std::vector<TensorInfo> describe(const ir::Graph& graph, std::span<const ir::Port> ports);

  // Throws unless a caller's output is like this.
  void check_output(std::size_t index, const Tensor& given, DType dtype, const Shape& shape) const;

 private:
  Ports ports_;
  Metadata metadata_;
};

// Throws unless there is a tensor for each input, and no other.
std::vector<Tensor> in_order(const Model::Engine::Ports& ports,
                             const std::map<std::string, Tensor>& inputs);
// Throws unless there is a tensor for each output, which overlaps nothing else.
void check_outputs(std::span<const TensorInfo> infos, std::span<const Tensor> inputs,
                   std::span<const Tensor> outputs);

}  // namespace swath
