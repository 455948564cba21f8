#include "lower/copy.h"

#include <cstdlib>
#include <cstring>

#include "lower/loops.h"

namespace swath::lower {
namespace {

constexpr int kFrom = 0;
constexpr int kTo = 1;

class Copy final : public Stage {
 public:
  Copy(const Target& target, DType dtype) : target_(target), element_bytes_(size_of(dtype)) {}

  std::string algorithm() const override { return "copy"; }
  bool accepts_input(int /*input*/, const Layout& /*layout*/) const override { return true; }
  bool accepts_output(const Layout& /*layout*/) const override { return true; }
  Box footprint(int /*input*/, const Box& box) const override { return box; }
  Work work(const Box& box) const override { return copy_work(target_, box); }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch /*scratch*/) const override {
    if (element_bytes_ == sizeof(float)) return copy_box(target_, box, inputs[0], output);
    Loops<2> loops(box, {&inputs[0].layout, &output.layout});
    const auto piece = static_cast<std::size_t>(loops.take_adjacent());
    loops.for_each([&](const auto& offsets) {
      const auto address = [&](const View& view, int tensor) {
        return static_cast<std::byte*>(view.data) + offsets[tensor] * element_bytes_;
      };
      std::memcpy(address(output, kTo), address(inputs[0], kFrom), piece * element_bytes_);
    });
  }

 private:
  const Target& target_;
  std::size_t element_bytes_;
};

class ConstantPad final : public Stage {
 public:
  ConstantPad(const Target& target, const ir::Pad& op, const Shape& input)
      : target_(target), present_(input), padding_(static_cast<float>(op.value)) {
    for (int axis = 0; axis < present_.rank(); ++axis) {
      const int64_t begin = op.axes[axis].begin.number();
      present_[axis] = {begin, begin + input[axis]};
    }
  }

  std::string algorithm() const override { return "pad"; }
  bool accepts_input(int /*input*/, const Layout& /*layout*/) const override { return true; }
  Work work(const Box& box) const override { return copy_work(target_, box); }

  Box footprint(int /*input*/, const Box& box) const override {
    Box part = box.intersect(present_);
    for (int axis = 0; axis < part.rank(); ++axis) {
      part[axis] = {part[axis].begin - present_[axis].begin, part[axis].end - present_[axis].begin};
    }
    return part;
  }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch /*scratch*/) const override {
    View shifted = inputs[0];
    shifted.layout.offset -= shifted.layout.offset_of(present_.corner()) - shifted.layout.offset;
    copy_padded(target_, box, present_, shifted, output, padding_);
  }

 private:
  const Target& target_;
  Box present_;
  float padding_;
};

}  // namespace

Work copy_work(const Target& target, const Box& box) {
  return {.moves = 2 * static_cast<double>(box.size()) / static_cast<double>(target.lanes()),
          .calls = 1};
}

void copy_box(const Target& target, const Box& box, const View& from, const View& to) {
  if (box.size() == 0) return;
  // Columns are adjacent in the target. Rows are adjacent in the source if the columns are not,
  // which makes a transposition, and otherwise come next in the target.
  using Loop = Loops<2>::Loop;
  Loops<2> loops(box, {&from.layout, &to.layout});
  const Loop columns =
      loops.take_least([](const Loop& loop) { return std::abs(loop.strides[kTo]); });
  const int scattered = std::abs(columns.strides[kFrom]) > 1 ? kFrom : kTo;
  const Loop rows =
      loops.take_least([&](const Loop& loop) { return std::abs(loop.strides[scattered]); });
  loops.for_each([&](const auto& offsets) {
    target.kernels.copy({.rows = rows.size,
                         .columns = columns.size,
                         .source = from.floats() + offsets[kFrom],
                         .source_strides = {rows.strides[kFrom], columns.strides[kFrom]},
                         .target = to.floats() + offsets[kTo],
                         .target_strides = {rows.strides[kTo], columns.strides[kTo]}});
  });
}

void copy_padded(const Target& target, const Box& box, const Box& present, const View& from,
                 const View& to, float padding) {
  const View fill{&padding, {.rank = box.rank()}};
  const Box inside = box.intersect(present);
  if (inside.size() == 0) return copy_box(target, box, fill, to);

  // Peels the padding off one axis after another.
  Box rest = box;
  for (int axis = 0; axis < box.rank(); ++axis) {
    copy_box(target, rest.with(axis, {box[axis].begin, inside[axis].begin}), fill, to);
    copy_box(target, rest.with(axis, {inside[axis].end, box[axis].end}), fill, to);
    rest[axis] = inside[axis];
  }
  copy_box(target, inside, from, to);
}

std::unique_ptr<Stage> make_copy(const Target& target, DType dtype) {
  return std::make_unique<Copy>(target, dtype);
}

std::unique_ptr<Stage> make_constant_pad(const Target& target, const ir::Pad& op,
                                         const Shape& input) {
  return std::make_unique<ConstantPad>(target, op, input);
}

}  // namespace swath::lower
