#include "stream/runner.h"

#include "base/errors.h"
#include "lower/copy.h"
#include "lower/resample.h"
#include "platform/float_state.h"
#include "reference/interpreter.h"

namespace swath::stream {
namespace {

using ir::Value;
using runtime::Box;
using runtime::Layout;
using runtime::View;

// A dense tensor whose frames count from `first`.
View view_from(const Tensor& tensor, int axis, int64_t first) {
  View view{const_cast<void*>(tensor.data()), Layout::dense(tensor.shape())};
  view.layout.offset = -first * view.layout.strides[axis];
  return view;
}

}  // namespace

bool Runner::suits(std::span<const Tensor> chunks) const {
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    for (int axis = 0; axis < chunks[i].rank(); ++axis) {
      if (axis != axis_of(graph().inputs()[i].value) && chunks[i].shape()[axis] != chunks_[i][axis])
        return false;
    }
  }
  return true;
}

void Runner::reset() {
  length_ = 0;
  std::ranges::fill(done_, 0);
  for (Recording& recording : recordings_) recording.tape.clear();
}

std::span<const int64_t> Runner::lengths_after(int64_t frames) {
  clock_.count_final(length_ + frames, final_);
  std::ranges::transform(graph().outputs(), lengths_.begin(), [&](const ir::Port& port) {
    return final_[port.value] - done_[port.value];
  });
  return lengths_;
}

Tensor Runner::allocate_output(std::size_t output, int64_t frames) const {
  const Value value = graph().outputs()[output].value;
  Shape shape = endless_.shapes[value];
  shape[axis_of(value)] = frames;
  return {graph()[value].type.dtype, std::move(shape)};
}

bool Runner::can_hold(std::size_t index, const Tensor& output, int64_t frames) const {
  const Value value = graph().outputs()[index].value;
  const Shape& shape = endless_.shapes[value];
  if (output.dtype() != graph()[value].type.dtype || output.rank() != std::ssize(shape))
    return false;
  for (int axis = 0; axis < output.rank(); ++axis) {
    if (axis == axis_of(value) ? output.shape()[axis] < frames
                               : output.shape()[axis] != shape[axis])
      return false;
  }
  return true;
}

void Runner::push(std::span<const Tensor> chunks, std::span<Tensor> outputs) {
  const platform::ScopedFloatState float_state;
  const Range chunk{length_, length_ + chunks[0].shape()[axis_of(graph().inputs()[0].value)]};
  std::ranges::transform(graph().outputs(), starts_.begin(),
                         [&](const ir::Port& port) { return done_[port.value]; });
  while (length_ < chunk.end) {
    length_ = std::min(length_ + block_, chunk.end);
    clock_.count_final(length_, final_);
    make_room();
    for (std::size_t i = 0; i < chunks.size(); ++i)
      take_input(graph().inputs()[i].value, chunks[i], chunk.begin);
    for (const Step& step : steps_) run(step, step.stage.get(), endless_);
    for (std::size_t i = 0; i < outputs.size(); ++i) give_output(i, outputs[i], starts_[i]);
    done_ = final_;
  }
}

std::vector<Tensor> Runner::flush() {
  const platform::ScopedFloatState float_state;
  if (length_ > 0) {
    const ir::Binding whole =
        with_context([&] { return formatted("a signal of {} frames is too short", length_); },
                     [&] { return pipeline_->bind(chunks_, length_); });
    for (Value value = 0; value < graph().size(); ++value) {
      if (has_time(value)) final_[value] = whole.shapes[value][axis_of(value)];
    }
    make_room();
    for (const Step& step : steps_) {
      if (final_[step.value] <= done_[step.value]) continue;
      const auto stage = step.stage ? pipeline_->lower(step.value, whole).stage : nullptr;
      if (stage && stage->runs_alone())
        throw bad_argument("a signal of {} frames is too short", length_);
      if (stage)
        reserve_scratch(*stage,
                        box_of(step.output, step.value, {done_[step.value], final_[step.value]}));
      run(step, stage.get(), whole);
    }
  } else {
    final_ = done_;
  }
  std::vector<Tensor> outputs;
  for (const auto& [name, value] : graph().outputs()) {
    outputs.push_back(allocate_output(outputs.size(), final_[value] - done_[value]));
    give_output(outputs.size() - 1, outputs.back(), done_[value]);
  }
  return outputs;
}

View Runner::view_of(const Place& place) const {
  if (place.tape < 0) return {const_cast<void*>(place.constant.data()), place.layout};
  const Recording& recording = recordings_[place.tape];
  View view{recording.tape.data(), place.layout};
  view.layout.offset -= recording.tape.origin() * recording.frame_size;
  return view;
}

void Runner::reserve_scratch(const runtime::Stage& stage, const Box& box) {
  runtime::Scratch sizing;
  stage.reserve(box, sizing);
  if (scratch_ && sizing.used() <= scratch_bytes_) return;
  scratch_ = allocate(static_cast<std::size_t>(sizing.used()));
  scratch_bytes_ = sizing.used();
}

void Runner::make_room() {
  clock_.find_oldest(done_, oldest_);
  for (auto& [tape, value, frame_size] : recordings_) tape.hold({oldest_[value], final_[value]});
}

void Runner::copy(Value value, const Box& box, const View& from, const View& to) const {
  lower::copy_elements(pipeline_->target(), size_of(graph()[value].type.dtype), box, from, to);
}

void Runner::take_input(Value value, const Tensor& chunk, int64_t first) {
  const Place& place = inputs_[value];
  copy(value, box_of(place, value, {done_[value], final_[value]}),
       view_from(chunk, axis_of(value), first), view_of(place));
}

void Runner::give_output(std::size_t index, Tensor& output, int64_t first) const {
  const Value value = graph().outputs()[index].value;
  const Place& place = *places_[value];
  copy(value, box_of(place, value, {done_[value], final_[value]}), view_of(place),
       view_from(output, axis_of(value), first));
}

void Runner::run(const Step& step, const runtime::Stage* stage, const ir::Binding& binding) {
  const Range frames{done_[step.value], final_[step.value]};
  if (frames.empty()) return;
  const Box box = box_of(step.output, step.value, frames);
  if (step.kind == Step::Kind::kCopy)
    return copy(step.value, box, view_of(step.inputs[0]), view_of(step.output));
  if (step.kind == Step::Kind::kRepeatFrames) return repeat_frames(step, frames, binding);
  if (step.kind == Step::Kind::kReference) return run_on_reference(step, frames);

  for (std::size_t i = 0; i < step.inputs.size(); ++i) views_[i] = view_of(step.inputs[i]);
  const View output = view_of(step.output);
  if (frames.begin > 0 && graph()[step.value].as<ir::Recur>()) {
    views_[ir::Recur::kState] = {output.data, output.layout.sliced(0, frames.begin - 1, 1)};
  }
  runtime::Lookahead nothing;
  stage->run(box, {views_.data(), step.inputs.size()}, output,
             runtime::Scratch(scratch_.get(), nothing));
}

void Runner::repeat_frames(const Step& step, Range frames, const ir::Binding& binding) const {
  const ir::Node& node = graph()[step.value];
  const int axis = axis_of(step.value);
  const int64_t size = binding.shapes[node.inputs[0]][axis];
  const int64_t begin = -pipeline_->timeline().tracks[step.value]->reach.first;
  for (int64_t frame = frames.begin; frame < frames.end;) {
    const bool is_inside = Range{0, size}.contains(frame - begin);
    const Range run{frame, is_inside ? std::min(frames.end, begin + size) : frame + 1};
    View source = view_of(step.inputs[0]);
    source.layout.offset +=
        (lower::repeated_position(node.as<ir::Pad>()->mode, frame - begin, size) - frame) *
        source.layout.strides[axis];
    copy(step.value, box_of(step.output, step.value, run), source, view_of(step.output));
    frame = run.end;
  }
}

void Runner::run_on_reference(const Step& step, Range frames) const {
  const ir::Node& node = graph()[step.value];
  std::vector<Tensor> inputs;
  for (const Value input : node.inputs) {
    const Place& place = step.inputs[inputs.size()];
    if (!has_time(input)) {
      inputs.push_back(place.constant);
      continue;
    }
    Shape shape = endless_.shapes[input];
    shape[axis_of(input)] = frames.size();
    inputs.emplace_back(graph()[input].type.dtype, shape);
    copy(input, box_of(place, input, frames), view_of(place),
         view_from(inputs.back(), axis_of(input), frames.begin));
  }
  const Tensor result = with_context(
      [&] { return node.describe(); },
      [&] { return reference::evaluate(ir::evaluate_dims(*node.op(), endless_.symbols), inputs); });
  copy(step.value, box_of(step.output, step.value, frames),
       view_from(result, axis_of(step.value), frames.begin), view_of(step.output));
}

}  // namespace swath::stream
