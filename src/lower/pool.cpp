#include "lower/pool.h"

#include <utility>

#include "lower/sliding.h"

namespace swath::lower {
namespace {

using Args = SlidingRows::Args;

class PoolStage final : public Stage {
 public:
  PoolStage(const Target& target, ir::Pool::Kind kind, Geometry geometry)
      : rows_(target, std::move(geometry)), kind_(kind) {}

  std::string algorithm() const override {
    return kind_ == ir::Pool::Kind::kMax ? "max pool" : "average pool";
  }
  int64_t grain(int axis) const override { return rows_.grain(axis); }
  Box footprint(int /*input*/, const Box& box) const override { return geometry().footprint(box); }

  Work work(const Box& box) const override {
    Work work = rows_.work(box);
    work.flops /= 2;
    return work;
  }

  void reserve(const Box& box, Scratch& scratch) const override { take(box, scratch); }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch scratch) const override {
    const Memory memory = take(box, scratch);
    int64_t listed_rows = -1;
    rows_.run(box, inputs[0], output, memory.rows, [&](Args& args, const Index& position) {
      args.combination =
          kind_ == ir::Pool::Kind::kMax ? Args::Combination::kMax : Args::Combination::kAverage;
      args.divisors = memory.divisors.data();
      if (kind_ == ir::Pool::Kind::kMax) return;
      const int column_axis = geometry().column_axis();
      int64_t rows = 1;
      for (int axis = 1; axis < column_axis; ++axis) rows *= counted_taps(axis, position[axis]);
      if (std::exchange(listed_rows, rows) == rows) return;
      for (int64_t column = position[column_axis]; float& divisor : memory.divisors) {
        divisor = static_cast<float>(rows * counted_taps(column_axis, column++));
      }
    });
  }

 private:
  struct Memory {
    std::span<Args::Row> rows;
    std::span<float> divisors;
  };

  const Geometry& geometry() const { return rows_.geometry(); }

  Memory take(const Box& box, Scratch& scratch) const {
    return {rows_.take(scratch), scratch.take<float>(box[geometry().column_axis()].size())};
  }

  int64_t counted_taps(int axis, int64_t output) const {
    const ir::WindowAxis& window = geometry().along(axis);
    Range counted{0, geometry().input[axis]};
    if (kind_ == ir::Pool::Kind::kAverageWithPadding) {
      counted = {-window.pad_begin, counted.end + window.pad_end};
    }
    return window.taps_inside(output, counted).size();
  }

  SlidingRows rows_;
  ir::Pool::Kind kind_;
};

}  // namespace

std::unique_ptr<Stage> make_pool(const Target& target, const ir::Pool& op, const Shape& input,
                                 const Shape& output) {
  return std::make_unique<PoolStage>(target, op.kind,
                                     Geometry::of(input, output, op.window, input.back()));
}

}  // namespace swath::lower
