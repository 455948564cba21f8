#include "schedule/formats.h"

#include "kernels/tiles/tiles.h"

namespace swath::schedule {
namespace {

using runtime::Location;

// Whether every pixel begins a chunk, and has whole ones.
bool is_in_chunks(const runtime::Layout& layout) {
  const auto is_whole = [](int64_t count) { return count % kernels::kChunkFloats == 0; };
  return layout.rank > 0 && layout.channel_stride() == 1 && is_whole(layout.offset) &&
         is_whole(layout.shape().back()) &&
         std::all_of(layout.strides.begin(), layout.strides.begin() + layout.rank - 1, is_whole);
}

}  // namespace

void choose_formats(runtime::Plan& plan) {
  std::vector<int> pieces(plan.buffers.size());
  std::vector<bool> stays_plain(plan.buffers.size());
  const auto note = [&](const Location& at, bool is_willing) {
    if (!is_willing || !is_in_chunks(at.layout) ||
        plan.buffers[at.buffer].home != runtime::Buffer::Home::kArena)
      stays_plain[at.buffer] = true;
  };
  for (const runtime::Step& step : plan.steps) {
    note(step.output, step.stage->can_write_pieces());
    for (int input = 0; const Location& at : step.inputs) {
      pieces[at.buffer] = step.stage->pieces_read(input++);
      note(at, pieces[at.buffer] > 0);
    }
  }
  const auto apply = [&](Location& at) {
    if (stays_plain[at.buffer] || pieces[at.buffer] == 0) return;
    at.layout.pieces = pieces[at.buffer];
    plan.buffers[at.buffer].element_bytes = 2 * pieces[at.buffer];
  };
  for (runtime::Step& step : plan.steps) {
    apply(step.output);
    std::ranges::for_each(step.inputs, apply);
  }
}

}  // namespace swath::schedule
