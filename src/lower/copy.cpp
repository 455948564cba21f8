#include "lower/copy.h"

#include <cstdlib>
#include <cstring>

#include "ir/elements.h"
#include "lower/loops.h"

namespace swath::lower {
namespace {

using kernels::Byte;

constexpr int kFrom = 0;
constexpr int kTo = 1;

class Copy final : public Stage {
 public:
  Copy(const Target& target, DType dtype) : target_(target), element_bytes_(size_of(dtype)) {}

  std::string algorithm() const override { return "copy"; }
  bool accepts_input(int /*input*/, const Layout& /*layout*/) const override { return true; }
  bool accepts_output(const Layout& /*layout*/) const override { return true; }
  Box footprint(int /*input*/, const Box& box) const override { return box; }
  Work work(const Box& box) const override {
    return element_bytes_ == 1 ? copy_work<Byte>(target_, box) : copy_work(target_, box);
  }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch /*scratch*/) const override {
    copy_elements(target_, element_bytes_, box, inputs[0], output);
  }

 private:
  const Target& target_;
  std::size_t element_bytes_;
};

template <typename T>
class ConstantPad final : public Stage {
 public:
  ConstantPad(const Target& target, const ir::Pad& op, const Shape& input)
      : target_(target),
        present_(padded_place(op, input)),
        padding_(ir::cast_element<T>(op.value)) {}

  std::string algorithm() const override { return "pad"; }
  bool accepts_input(int /*input*/, const Layout& /*layout*/) const override { return true; }
  Work work(const Box& box) const override { return copy_work<T>(target_, box); }

  Box footprint(int /*input*/, const Box& box) const override {
    Box part = box.intersect(present_);
    for (int axis = 0; axis < part.rank(); ++axis) {
      part[axis] = {part[axis].begin - present_[axis].begin, part[axis].end - present_[axis].begin};
    }
    return part;
  }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch /*scratch*/) const override {
    copy_padded<T>(target_, box, present_, shifted_to(inputs[0], present_), output, padding_);
  }

 private:
  const Target& target_;
  Box present_;
  T padding_;
};

}  // namespace

template <typename T>
Work copy_work(const Target& target, const Box& box) {
  return {.moves = 2 * static_cast<double>(box.size() * sizeof(T)) /
                   static_cast<double>(target.lanes() * kFloatBytes),
          .calls = 1};
}

template <typename T>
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
    const kernels::CopyArgsOf<T> args{
        .rows = rows.size,
        .columns = columns.size,
        .source = from.as<T>() + offsets[kFrom],
        .source_strides = {rows.strides[kFrom], columns.strides[kFrom]},
        .target = to.as<T>() + offsets[kTo],
        .target_strides = {rows.strides[kTo], columns.strides[kTo]}};
    if constexpr (sizeof(T) == 1) {
      target.kernels.bytes.copy(args);
    } else if constexpr (sizeof(T) == 2) {
      target.kernels.copy_halves(args);
    } else {
      target.kernels.copy(args);
    }
  });
}

template <typename T>
void copy_padded(const Target& target, const Box& box, const Box& present, const View& from,
                 const View& to, std::type_identity_t<T> padding) {
  const View fill{&padding, {.rank = box.rank()}};
  const Box inside = box.intersect(present);
  for_each_border(box, inside, [&](const Box& border) { copy_box<T>(target, border, fill, to); });
  copy_box<T>(target, inside, from, to);
}

template Work copy_work<float>(const Target&, const Box&);
template Work copy_work<Byte>(const Target&, const Box&);
template void copy_box<float>(const Target&, const Box&, const View&, const View&);
template void copy_padded<float>(const Target&, const Box&, const Box&, const View&, const View&,
                                 float);
template void copy_padded<Byte>(const Target&, const Box&, const Box&, const View&, const View&,
                                Byte);

Box padded_place(const ir::Pad& op, const Shape& input) {
  Box place(input);
  for (int axis = 0; axis < place.rank(); ++axis) {
    const int64_t begin = op.axes[axis].begin.number();
    place[axis] = {begin, begin + input[axis]};
  }
  return place;
}

View shifted_to(View input, const Box& place) {
  input.layout.offset -= input.layout.offset_of(place.corner()) - input.layout.offset;
  return input;
}

void convert_box(void (*kernel)(const kernels::ConvertArgs&), kernels::ConvertArgs args,
                 const Box& box, const View& from, int64_t from_bytes, const View& to,
                 int64_t to_bytes) {
  if (box.size() == 0) return;
  Loops<2> loops(box, {&from.layout, &to.layout});
  args.columns = loops.take_adjacent();
  const auto rows = loops.take_innermost();
  args.rows = rows.size;
  args.input_stride = rows.strides[kFrom];
  args.output_stride = rows.strides[kTo];
  loops.for_each([&](const auto& offsets) {
    args.input = from.as<Byte>() + offsets[kFrom] * from_bytes;
    args.output = to.as<Byte>() + offsets[kTo] * to_bytes;
    kernel(args);
  });
}

std::unique_ptr<Stage> make_copy(const Target& target, DType dtype) {
  return std::make_unique<Copy>(target, dtype);
}

std::unique_ptr<Stage> make_constant_pad(const Target& target, const ir::Pad& op, DType dtype,
                                         const Shape& input) {
  if (dtype == DType::kUInt8) return std::make_unique<ConstantPad<Byte>>(target, op, input);
  return std::make_unique<ConstantPad<float>>(target, op, input);
}

void copy_elements(const Target& target, std::size_t element_bytes, const Box& box,
                   const View& from, const View& to) {
  if (box.size() == 0) return;
  if (element_bytes == sizeof(float)) return copy_box(target, box, from, to);
  if (element_bytes == 1) return copy_box<Byte>(target, box, from, to);
  Loops<2> loops(box, {&from.layout, &to.layout});
  const auto piece = static_cast<std::size_t>(loops.take_adjacent());
  if (piece == 1 && element_bytes == 2) return copy_box<std::uint16_t>(target, box, from, to);
  loops.for_each([&](const auto& offsets) {
    const auto address = [&](const View& view, int tensor) {
      return static_cast<std::byte*>(view.data) + offsets[tensor] * element_bytes;
    };
    std::memcpy(address(to, kTo), address(from, kFrom), piece * element_bytes);
  });
}

}  // namespace swath::lower
