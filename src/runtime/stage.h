// A stage is one operation, for one set of shapes, that can compute any box of its output.
//
// That is all the scheduler and the executor know of it, and threading, depth-first regions and
// bounded memory follow from it alone. An element's bits never depend on the box it is computed in.
#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <string>

#include "base/memory.h"
#include "runtime/layout.h"
#include "runtime/lookahead.h"

namespace swath::runtime {

// What computing a box takes, in units that the cost model turns into time.
struct Work {
  double multiply_adds = 0;  // Of whole vectors, in loops that do little else.
  double moves = 0;          // Other vector steps, each counted as a load or a store.
  double calls = 0;          // Of kernels, with the setting up of their arguments.
  double weight_bytes = 0;   // Read in one pass over the weights that the box needs,
  double weight_passes = 1;  // of which it makes this many.
  double flops = 0;          // By the operation's definition, whatever the algorithm saves.

  Work& operator+=(const Work& other) {
    multiply_adds += other.multiply_adds;
    moves += other.moves;
    calls += other.calls;
    weight_bytes += other.weight_bytes;
    weight_passes = std::max(weight_passes, other.weight_passes);
    flops += other.flops;
    return *this;
  }
};

// Deals out one thread's temporary memory. Without memory behind it, it only adds up the sizes.
class Scratch {
 public:
  Scratch() = default;
  Scratch(std::byte* memory, Lookahead& lookahead) : memory_(memory), lookahead_(&lookahead) {}

  template <typename T>
  std::span<T> take(int64_t count) {
    const int64_t start = used_;
    used_ = checked_add(used_, round_up(checked_multiply(count, sizeof(T)), kAlignment));
    if (memory_ == nullptr) return {};
    return {reinterpret_cast<T*>(memory_ + start), static_cast<std::size_t>(count)};
  }

  int64_t used() const { return used_; }

  // Null without memory.
  Lookahead* lookahead() const { return lookahead_; }

 private:
  std::byte* memory_ = nullptr;
  Lookahead* lookahead_ = nullptr;
  int64_t used_ = 0;
};

class Stage {
 public:
  // The grain of an axis that cannot be cut.
  static constexpr int64_t kWhole = std::numeric_limits<int64_t>::max() / 2;

  virtual ~Stage() = default;

  virtual std::string algorithm() const = 0;

  // Whether the stage can use these layouts. It can always use dense ones.
  virtual bool accepts_input(int /*input*/, const Layout& layout) const {
    return layout.has_adjacent_channels();
  }
  virtual bool accepts_output(const Layout& layout) const { return layout.has_adjacent_channels(); }

  // In how many pieces it would rather read an input, and whether it can write its output so.
  virtual int pieces_read(int /*input*/) const { return 0; }
  virtual bool can_write_pieces() const { return false; }

  // Boxes are cut only at multiples of this along `axis`.
  virtual int64_t grain(int /*axis*/) const { return 1; }

  // Whether the stage must run whole, on the calling thread and in no region. Only such a stage may
  // throw or allocate.
  virtual bool runs_alone() const { return false; }

  // The part of an input that `box` is computed from. Nothing outside it is read.
  virtual Box footprint(int input, const Box& box) const = 0;

  virtual Work work(const Box& box) const = 0;

  // Takes at least as much as `run` will for `box`.
  virtual void reserve(const Box& /*box*/, Scratch& /*scratch*/) const {}

  virtual void run(const Box& box, std::span<const View> inputs, const View& output,
                   Scratch scratch) const = 0;
};

}  // namespace swath::runtime
