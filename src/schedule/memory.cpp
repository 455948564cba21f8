#include "schedule/memory.h"

#include <map>

namespace swath::schedule {
namespace {

using runtime::Buffer;
using runtime::Plan;

int64_t aligned_bytes(const Buffer& buffer) {
  return round_up(checked_multiply(buffer.elements, buffer.element_bytes), kAlignment);
}

// The lowest gap comes first, since its memory is the likeliest to be in the cache.
class Arena {
 public:
  int64_t take(int64_t bytes) {
    int64_t offset = 0;
    for (const auto& [begin, end] : taken_) {
      if (begin - offset >= bytes) break;
      offset = end;
    }
    taken_[offset] = checked_add(offset, bytes);
    size_ = std::max(size_, offset + bytes);
    return offset;
  }

  void give_back(int64_t offset) { taken_.erase(offset); }
  int64_t size() const { return size_; }

 private:
  std::map<int64_t, int64_t> taken_;
  int64_t size_ = 0;
};

// The arena is shared by the threads, and all of a region's steps run at once.
void place_buffers(Plan& plan) {
  const std::vector<Range> uses = plan.buffer_uses();
  std::vector<std::vector<int>> ending_at(plan.steps.size() + 1);
  Arena arena;
  for (const runtime::Region& region : plan.regions) {
    int64_t window_bytes = 0;
    for (int64_t step = region.steps.begin; step < region.steps.end; ++step) {
      const int index = plan.steps[step].output.buffer;
      Buffer& buffer = plan.buffers[index];
      if (uses[index].begin != step) continue;
      if (buffer.home == Buffer::Home::kWindow) {
        buffer.offset = window_bytes;
        window_bytes = checked_add(window_bytes, aligned_bytes(buffer));
      } else if (buffer.home == Buffer::Home::kArena) {
        buffer.offset = arena.take(aligned_bytes(buffer));
        ending_at[uses[index].end].push_back(index);
      }
    }
    for (int64_t step = region.steps.begin; step < region.steps.end; ++step) {
      for (const int index : ending_at[step + 1]) arena.give_back(plan.buffers[index].offset);
    }
    plan.scratch_offset = std::max(plan.scratch_offset, window_bytes);
  }
  plan.arena_bytes = arena.size();
}

int64_t scratch_bytes(const Plan& plan) {
  int64_t most = 0;
  for (const runtime::Region& region : plan.regions) {
    for (const runtime::Task& task : region.tasks) {
      for (const runtime::Band& band : task) {
        for (const runtime::Band::Action& action : band.actions) {
          runtime::Scratch scratch;
          plan.steps[action.step].stage->reserve(action.box, scratch);
          most = std::max(most, scratch.used());
        }
      }
    }
  }
  return most;
}

}  // namespace

void assign_memory(Plan& plan) {
  place_buffers(plan);
  plan.thread_bytes = checked_add(plan.scratch_offset, scratch_bytes(plan));
  for (const runtime::Step& step : plan.steps) {
    plan.max_step_inputs = std::max(plan.max_step_inputs, static_cast<int>(step.inputs.size()));
  }
}

}  // namespace swath::schedule
