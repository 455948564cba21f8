#include "swath/stream.h"

#include "api/carried_state.h"
#include "base/errors.h"
#include "stream/runner.h"

namespace swath {

// Each function has the contract of its namesake in Stream.
class Stream::Engine {
 public:
  virtual ~Engine() = default;

  virtual const Model::Engine::Ports& ports() const = 0;
  virtual const stream::Pipeline& pipeline() const = 0;
  virtual std::vector<Tensor> push(std::span<const Tensor> chunks) = 0;
  virtual std::span<const int64_t> push(std::span<const Tensor> chunks,
                                        std::span<Tensor> outputs) = 0;
  virtual std::vector<Tensor> flush() = 0;
  virtual void reset() = 0;
};

namespace {

class AxisStream final : public Stream::Engine {
 public:
  explicit AxisStream(Model::Engine& model, int axis)
      : pipeline_(model.pipeline(axis)), ports_(model.ports()) {
    const ir::Graph& graph = pipeline_->graph();
    for (std::size_t i = 0; i < ports_.inputs.size(); ++i)
      ports_.inputs[i].shape = describe(graph[graph.inputs()[i].value].type.shape);
    for (std::size_t i = 0; i < ports_.outputs.size(); ++i)
      ports_.outputs[i].shape = describe(graph[graph.outputs()[i].value].type.shape);
    // Placing now, with one for each open size, finds what has no kernel, and is usually right.
    std::vector<Shape> shapes;
    for (const ir::Port& port : graph.inputs()) {
      Shape& shape = shapes.emplace_back();
      for (const ir::Dim& size : graph[port.value].type.shape)
        shape.push_back(size.is_number() ? size.number() : 1);
    }
    try {
      runner_.emplace(pipeline_, std::move(shapes));
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kBadArgument) throw;
    }
  }

  const Model::Engine::Ports& ports() const override { return ports_; }
  const stream::Pipeline& pipeline() const override { return *pipeline_; }

  std::vector<Tensor> push(std::span<const Tensor> chunks) override {
    std::vector<Tensor> outputs;
    for (const int64_t frames : prepare(chunks))
      outputs.push_back(runner_->allocate_output(outputs.size(), frames));
    advance(chunks, outputs);
    return outputs;
  }

  std::span<const int64_t> push(std::span<const Tensor> chunks,
                                std::span<Tensor> outputs) override {
    const std::span<const int64_t> lengths = prepare(chunks);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (runner_->can_hold(i, outputs[i], lengths[i])) continue;
      throw bad_argument("output \"{}\" must have room for {}, but is {}", ports_.outputs[i].name,
                         ir::type_of(runner_->allocate_output(i, lengths[i])).to_string(),
                         ir::type_of(outputs[i]).to_string());
    }
    advance(chunks, outputs);
    return lengths;
  }

  std::vector<Tensor> flush() override {
    expect_open();
    if (!runner_) throw bad_argument("the outputs' sizes are unknown until the first push");
    has_ended_ = true;
    return runner_->flush();
  }

  void reset() override {
    has_ended_ = false;
    if (runner_) runner_->reset();
  }

 private:
  void expect_open() const {
    if (has_ended_) throw bad_argument("the signal has ended: reset the stream to start another");
  }

  // Checks the chunks, and gives the lengths of the outputs.
  std::span<const int64_t> prepare(std::span<const Tensor> chunks) {
    expect_open();
    const ir::Graph& graph = pipeline_->graph();
    ir::check_inputs(graph, chunks);
    const auto length_of = [&](std::size_t i) {
      return chunks[i].shape()[pipeline_->timeline().tracks[graph.inputs()[i].value]->axis];
    };
    for (std::size_t i = 1; i < chunks.size(); ++i) {
      if (length_of(i) != length_of(0))
        throw bad_argument("the chunks have {} and {} frames", length_of(0), length_of(i));
    }
    if (!runner_ || !runner_->suits(chunks)) {
      if (runner_ && runner_->length() > 0)
        throw bad_argument("within a signal, only the length of a chunk may change");
      std::vector<Shape> shapes;
      for (const Tensor& chunk : chunks) shapes.push_back(chunk.shape());
      runner_.emplace(pipeline_, std::move(shapes));
    }
    return runner_->lengths_after(length_of(0));
  }

  // A failure on the way, such as a bad index, leaves frames half done.
  void advance(std::span<const Tensor> chunks, std::span<Tensor> outputs) {
    has_ended_ = true;
    runner_->push(chunks, outputs);
    has_ended_ = false;
  }

  std::shared_ptr<stream::Pipeline> pipeline_;
  Model::Engine::Ports ports_;
  std::optional<stream::Runner> runner_;
  bool has_ended_ = false;
};

class StateStream final : public Stream::Engine {
 public:
  explicit StateStream(CarriedState state) : state_(std::move(state)) {}

  const Model::Engine::Ports& ports() const override { return state_.ports(); }
  const stream::Pipeline& pipeline() const override {
    throw bad_argument("a model that was streamed by hand does not say how time runs through it");
  }
  std::vector<Tensor> push(std::span<const Tensor> chunks) override {
    return state_.run(chunks, {});
  }
  std::vector<Tensor> flush() override { return {}; }
  void reset() override { state_.reset(); }

  std::span<const int64_t> push(std::span<const Tensor> chunks,
                                std::span<Tensor> outputs) override {
    state_.run(chunks, outputs, {});
    return {};
  }

 private:
  CarriedState state_;
};

std::size_t place_of(const std::string& name, const std::vector<TensorInfo>& infos,
                     std::string_view kind) {
  const auto found = std::ranges::find(infos, name, &TensorInfo::name);
  if (found == infos.end()) throw bad_argument("the model has no {} \"{}\"", kind, name);
  return found - infos.begin();
}

CarriedState carry(const std::shared_ptr<Model::Engine>& model,
                   const std::map<std::string, std::string>& state) {
  std::vector<CarriedState::Link> links;
  for (const auto& [input, output] : state) {
    const std::size_t source = place_of(output, model->ports().outputs, "output");
    if (std::ranges::contains(links, source, &CarriedState::Link::output))
      throw bad_argument("output \"{}\" is carried twice", output);
    links.push_back({place_of(input, model->ports().inputs, "input"), source});
  }
  return {model, std::move(links)};
}

const stream::Timeline::Track& output_track(const stream::Pipeline& pipeline, std::size_t output) {
  if (output >= pipeline.graph().outputs().size())
    throw bad_argument("there is no output {}", output);
  return *pipeline.timeline().tracks[pipeline.graph().outputs()[output].value];
}

}  // namespace

Stream::Stream(const Model& model, int axis)
    : engine_(std::make_unique<AxisStream>(*model.engine_, axis)) {}
Stream::Stream(const Model& model, const std::map<std::string, std::string>& state)
    : engine_(std::make_unique<StateStream>(carry(model.engine_, state))) {}
Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

const std::vector<TensorInfo>& Stream::inputs() const { return engine_->ports().inputs; }
const std::vector<TensorInfo>& Stream::outputs() const { return engine_->ports().outputs; }

std::vector<Tensor> Stream::push(std::span<const Tensor> chunks) { return engine_->push(chunks); }
std::vector<Tensor> Stream::push(const std::map<std::string, Tensor>& chunks) {
  return push(in_order(engine_->ports(), chunks));
}

std::span<const int64_t> Stream::push(std::span<const Tensor> chunks, std::span<Tensor> outputs) {
  check_outputs(engine_->ports().outputs, chunks, outputs);
  return engine_->push(chunks, outputs);
}

std::vector<Tensor> Stream::flush() { return engine_->flush(); }
void Stream::reset() { engine_->reset(); }

int Stream::time_axis(std::size_t output) const {
  return output_track(engine_->pipeline(), output).axis;
}
double Stream::rate(std::size_t output) const {
  return output_track(engine_->pipeline(), output).rate;
}
int64_t Stream::delay() const { return engine_->pipeline().timeline().delay; }
std::optional<int64_t> Stream::receptive_field() const {
  return engine_->pipeline().timeline().receptive_field;
}

}  // namespace swath
