// What all streams of one model share: its timeline, and its weights packed for short chunks.

#pragma once

#include <mutex>

#include "ir/binding.h"
#include "lower/program.h"
#include "stream/timeline.h"

namespace swath::stream {

class Pipeline {
 public:
  Pipeline(const ir::Graph& graph, int axis, lower::Target target);

  const Timeline& timeline() const { return timeline_; }
  const ir::Graph& graph() const { return program_.graph(); }
  const lower::Target& target() const { return program_.target(); }

  // For inputs like these chunks, but `length` frames long.
  ir::Binding bind(std::span<const Shape> chunks, int64_t length) const;

  // These take turns between threads.
  lower::Program::Lowered lower(ir::Value value, const ir::Binding& binding);
  // Of a value that has no time.
  Tensor evaluate(ir::Value value, const ir::Binding& binding);

 private:
  Timeline timeline_;  // Its graph has moved to the program.
  std::recursive_mutex mutex_;
  lower::Program program_;
};

}  // namespace swath::stream
