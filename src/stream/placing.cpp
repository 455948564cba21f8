// Gives each value of a stream its place, and lists the steps that compute them.

#include "base/errors.h"
#include "passes/axis_order.h"
#include "schedule/placement.h"
#include "stream/runner.h"

namespace swath::stream {
namespace {

using ir::Value;
using runtime::Layout;

// Long enough to hide the cost of each step's call, and short enough to stay in the L2 cache.
constexpr double kBlockFrames = 256;

}  // namespace

Runner::Runner(std::shared_ptr<Pipeline> pipeline, std::vector<Shape> chunks)
    : pipeline_(std::move(pipeline)),
      chunks_(std::move(chunks)),
      endless_(pipeline_->bind(chunks_, kEndless)),
      clock_(*pipeline_, endless_.symbols),
      places_(graph().size()),
      done_(graph().size()),
      final_(graph().size()),
      oldest_(graph().size()),
      lengths_(graph().outputs().size()),
      starts_(graph().outputs().size()) {
  // A block makes at least a few frames of the slowest value.
  double slowest = 1;
  for (Value value = 0; value < graph().size(); ++value) {
    if (!has_time(value)) continue;
    slowest = std::min(slowest, pipeline_->timeline().tracks[value]->rate);
    const ir::Node& node = graph()[value];
    if (checked_product(endless_.shapes[value]) == 0)
      throw unsupported("{}: an empty tensor cannot stream", node.describe());
    if (node.op() == nullptr) {
      places_[value] = inputs_[value] = new_tape(value);
    } else {
      places_[value] = is_view(node)           ? place_view(value)
                       : node.as<ir::Concat>() ? place_concat(value)
                                               : place_step(value);
    }
  }
  block_ = static_cast<int64_t>(std::clamp(8 / slowest, kBlockFrames, kBlockFrames * kBlockFrames));
  reserve();
}

const Runner::Place& Runner::place_of(Value value) {
  if (!places_[value]) {
    const Tensor constant = pipeline_->evaluate(value, endless_);
    places_[value] = Place{.constant = constant, .layout = Layout::dense(constant.shape())};
  }
  return *places_[value];
}

Runner::Place Runner::new_tape(Value value) {
  const Shape& shape = endless_.shapes[value];
  const passes::Order order = passes::moved_first(static_cast<int>(shape.size()), axis_of(value));
  const Layout layout = Layout::dense(passes::permute(shape, order));
  const int64_t frame_size = layout.strides[0];
  recordings_.push_back(
      {Tape(frame_size * static_cast<int64_t>(size_of(graph()[value].type.dtype))), value,
       frame_size});
  return {.tape = static_cast<int>(recordings_.size()) - 1,
          .layout = layout.transposed(passes::inverse(order))};
}

void Runner::add_copy(Value value, Place from, Place to) {
  steps_.push_back({Step::Kind::kCopy, value, {std::move(from)}, std::move(to)});
}

Runner::Place Runner::packed_copy(Value value) {
  if (!has_time(value)) return place_of(value);
  const Place packed = new_tape(value);
  add_copy(value, place_of(value), packed);
  return *(places_[value] = packed);
}

Runner::Place Runner::place_view(Value value) {
  const Value input = graph()[value].inputs[0];
  Place place = place_of(input);
  std::optional<Layout> layout =
      schedule::view_layout(graph()[value], place.layout, endless_, value);
  if (!layout) {
    place = packed_copy(input);
    layout = schedule::view_layout(graph()[value], place.layout, endless_, value);
  }
  place.layout = layout.value();
  return place;
}

Runner::Place Runner::place_concat(Value value) {
  const int axis = graph()[value].as<ir::Concat>()->axis;
  Place whole = new_tape(value);
  int64_t start = 0;
  for (const Value input : graph()[value].inputs) {
    Place part = whole;
    part.layout = whole.layout.sliced(axis, start, endless_.shapes[input][axis]);
    start += endless_.shapes[input][axis];
    add_copy(value, place_of(input), part);
  }
  return whole;
}

Runner::Place Runner::place_step(Value value) {
  const ir::Node& node = graph()[value];
  const auto* const pad = node.as<ir::Pad>();
  Step step{.value = value, .output = new_tape(value)};
  std::vector<Value> inputs = node.inputs;
  if (pad != nullptr && pad->mode != ir::Pad::Mode::kConstant &&
      pad->axes[axis_of(value)] != ir::Pad::Axis{}) {
    step.kind = Step::Kind::kRepeatFrames;
  } else if (auto lowered = pipeline_->lower(value, endless_); !lowered.stage->runs_alone()) {
    step.stage = std::move(lowered.stage);
    inputs = lowered.inputs;
  } else if (pipeline_->timeline().tracks[value]->reach == Reach{} && !node.as<ir::Recur>() &&
             !node.as<ir::Resize>()) {
    step.kind = Step::Kind::kReference;
  } else {
    throw unsupported("{}: it cannot stream, since no kernel computes it in parts",
                      node.describe());
  }
  for (int index = 0; const Value input : inputs) {
    // Adjacent channels suit whichever algorithm the flush chooses.
    const Layout& layout = place_of(input).layout;
    const bool suits =
        !step.stage || (layout.has_adjacent_channels() && step.stage->accepts_input(index, layout));
    step.inputs.push_back(suits ? place_of(input) : packed_copy(input));
    ++index;
  }
  views_.resize(std::max(views_.size(), inputs.size()));
  return steps_.emplace_back(std::move(step)).output;
}

// Sizes the tapes and the scratch memory for a block at the start of a signal and far into one.
// The margin covers the phases of strides.
void Runner::reserve() {
  const Timeline& timeline = pipeline_->timeline();
  for (const int64_t start : {int64_t{0}, timeline.delay, kEndless / 2}) {
    clock_.count_final(std::max<int64_t>(0, start - block_), done_);
    clock_.count_final(start + 2 * block_, final_);
    clock_.find_oldest(done_, oldest_);
    for (auto& [tape, value, frame_size] : recordings_)
      tape.reserve(final_[value] - oldest_[value]);
    for (const Step& step : steps_) {
      const Range frames{done_[step.value], final_[step.value]};
      if (step.stage && !frames.empty())
        reserve_scratch(*step.stage, box_of(step.output, step.value, frames));
    }
  }
  reset();
}

}  // namespace swath::stream
