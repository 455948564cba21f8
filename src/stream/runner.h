// One signal's way through a pipeline.
//
// The stages are those of a run on an endless signal, and each push asks them for the boxes that
// have become computable. A flush asks the stages of the true length for the rest. So padding,
// strides and delays need no code of their own here.

#pragma once

#include <map>

#include "stream/clock.h"
#include "stream/tape.h"

namespace swath::stream {

class Runner {
 public:
  // For chunks of these shapes, apart from their lengths.
  Runner(std::shared_ptr<Pipeline> pipeline, std::vector<Shape> chunks);

  bool suits(std::span<const Tensor> chunks) const;
  int64_t length() const { return length_; }

  // How many frames each output will gain from so many more of the inputs.
  std::span<const int64_t> lengths_after(int64_t frames);
  // The outputs are at least that long.
  void push(std::span<const Tensor> chunks, std::span<Tensor> outputs);
  std::vector<Tensor> flush();
  void reset();

  Tensor allocate_output(std::size_t output, int64_t frames) const;
  bool can_hold(std::size_t index, const Tensor& output, int64_t frames) const;

 private:
  // Where a value lies: on a tape, or in a constant.
  struct Place {
    int tape = -1;
    Tensor constant;
    runtime::Layout layout;
  };

  // Computes the frames of `value` that have become final, under the indices of `output`.
  struct Step {
    enum class Kind : std::uint8_t { kStage, kCopy, kRepeatFrames, kReference };

    Kind kind = Kind::kStage;
    ir::Value value = 0;
    std::vector<Place> inputs;
    Place output;
    std::unique_ptr<runtime::Stage> stage;
  };

  struct Recording {
    Tape tape;
    ir::Value value;  // Whose frames it holds.
    int64_t frame_size;
  };

  const ir::Graph& graph() const { return pipeline_->graph(); }
  int axis_of(ir::Value value) const { return pipeline_->timeline().tracks[value]->axis; }
  bool has_time(ir::Value value) const { return pipeline_->timeline().tracks[value].has_value(); }

  // In placing.cpp.
  const Place& place_of(ir::Value value);
  Place new_tape(ir::Value value);
  Place packed_copy(ir::Value value);
  void add_copy(ir::Value value, Place from, Place to);
  Place place_view(ir::Value value);
  Place place_concat(ir::Value value);
  Place place_step(ir::Value value);
  void reserve();

  runtime::View view_of(const Place& place) const;
  void reserve_scratch(const runtime::Stage& stage, const runtime::Box& box);
  void make_room();
  void take_input(ir::Value value, const Tensor& chunk, int64_t first);
  void run(const Step& step, const runtime::Stage* stage, const ir::Binding& binding);
  void repeat_frames(const Step& step, Range frames, const ir::Binding& binding) const;
  void run_on_reference(const Step& step, Range frames) const;
  void copy(ir::Value value, const runtime::Box& box, const runtime::View& from,
            const runtime::View& to) const;
  void give_output(std::size_t index, Tensor& output, int64_t first) const;
  runtime::Box box_of(const Place& place, ir::Value value, Range frames) const {
    return runtime::Box(place.layout.shape()).with(axis_of(value), frames);
  }

  std::shared_ptr<Pipeline> pipeline_;
  std::vector<Shape> chunks_;
  ir::Binding endless_;
  Clock clock_;
  int64_t block_ = 0;  // The most input frames that go through the steps at once.

  std::vector<std::optional<Place>> places_;  // By value.
  std::map<ir::Value, Place> inputs_;  // Where they are written. A packed copy may be read instead.
  std::vector<Recording> recordings_;
  std::vector<Step> steps_;

  int64_t length_ = 0;
  Clock::Counts done_;
  Clock::Counts final_;
  Clock::Counts oldest_;
  std::vector<int64_t> lengths_;
  std::vector<int64_t> starts_;  // By output: its first frame in this call.
  std::vector<runtime::View> views_;
  std::shared_ptr<std::byte> scratch_;
  int64_t scratch_bytes_ = 0;
};

}  // namespace swath::stream
