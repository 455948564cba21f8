// Everything about a run that the input shapes decide, worked out once and never changed.
//
// Regions run one after another. A region's tasks run in parallel, each on one thread. A task goes
// band by band, and in each band every step of the region computes a box.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/stage.h"
#include "swath/tensor.h"

namespace swath::runtime {

struct Buffer {
  enum class Home : std::uint8_t {
    kInput,
    kOutput,
    kConstant,
    kArena,
    kWindow,  // Inside a region: each thread holds only the part that its band needs.
  };

  Home home = Home::kArena;
  int64_t element_bytes = 0;
  int64_t elements = 0;  // For a window, the most that it holds at once.

  int port = 0;                // For an input or an output.
  const void* data = nullptr;  // For a constant.
  int64_t offset = 0;          // In bytes, into the arena or a thread's memory.
};

struct Location {
  int buffer = 0;
  Layout layout;

  bool operator==(const Location&) const = default;
};

struct Step {
  std::string name;
  std::unique_ptr<const Stage> stage;
  std::vector<Location> inputs;
  Location output;
  double predicted_cycles = 0;

  // The least range of an input's buffer that holds all that `box` is computed from.
  Range elements_read(int input, const Box& box) const {
    return inputs[input].layout.extent(stage->footprint(input, box));
  }
};

struct Band {
  // Moves a window to hold these elements of its buffer, keeping those that it holds already.
  struct Slide {
    int buffer = 0;
    Range held;
    Range kept;
  };

  struct Action {
    int step = 0;
    Box box;
  };

  // The part of a buffer that the next band is the first to touch, counted in floats.
  struct Upcoming {
    int buffer = 0;
    Range elements;
  };

  std::vector<Slide> slides;
  std::vector<Action> actions;
  std::vector<Upcoming> upcoming;
};

using Task = std::vector<Band>;

struct Region {
  Range steps;
  std::vector<Task> tasks;
};

struct Plan {
  struct Output {
    DType dtype = DType::kFloat32;
    Shape shape;
  };

  std::vector<Output> outputs;
  std::vector<Buffer> buffers;
  std::vector<Step> steps;
  std::vector<Region> regions;

  int threads = 1;
  int64_t arena_bytes = 0;

  // A thread's memory holds its windows, and from `scratch_offset` on its scratch.
  int64_t thread_bytes = 0;
  int64_t scratch_offset = 0;
  int max_step_inputs = 0;

  // The plan for one thread, for when the others are no help. Null if this is that plan.
  std::unique_ptr<const Plan> alone;

  int64_t bytes() const {
    return checked_add(arena_bytes, checked_multiply(thread_bytes, threads));
  }

  double cycles(Range some_steps) const {
    double sum = 0;
    for (int64_t step = some_steps.begin; step < some_steps.end; ++step)
      sum += steps[step].predicted_cycles;
    return sum;
  }

  // For each buffer, the steps from the first to the last that touch it.
  std::vector<Range> buffer_uses() const {
    std::vector<Range> uses(buffers.size());
    for (int64_t index = 0; const Step& step : steps) {
      const auto note = [&](const Location& at) {
        uses[at.buffer] = uses[at.buffer].hull({index, index + 1});
      };
      std::ranges::for_each(step.inputs, note);
      note(step.output);
      ++index;
    }
    return uses;
  }
};

}  // namespace swath::runtime
