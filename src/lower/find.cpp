#include "lower/find.h"

#include "lower/loops.h"

namespace swath::lower {
namespace {

class FindStage final : public Stage {
 public:
  FindStage(const Target& target, const kernels::FindArgs& args) : target_(target), args_(args) {}

  std::string algorithm() const override { return "find"; }
  Box footprint(int /*input*/, const Box& box) const override {
    return box.with(box.rank() - 1, {0, args_.length});
  }

  Work work(const Box& box) const override {
    constexpr double kMovesPerLine = 10;
    return {.moves = 4 * target_.vectors_in(footprint(0, box)) +
                     kMovesPerLine * static_cast<double>(box.size()),
            .calls = 1};
  }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch /*scratch*/) const override {
    Loops<2> loops(box, {&inputs[0].layout, &output.layout});
    const auto lines = loops.take_innermost();
    kernels::FindArgs args = args_;
    args.lines = lines.size;
    args.input_stride = lines.strides[0];
    args.output_stride = lines.strides[1];
    loops.for_each([&](const auto& offsets) {
      args.input = inputs[0].as<std::byte>() + offsets[0] * (args.holds_bytes ? 1 : kFloatBytes);
      args.output = output.as<int64_t>() + offsets[1];
      target_.kernels.find(args);
    });
  }

 private:
  const Target& target_;
  kernels::FindArgs args_;
};

}  // namespace

std::unique_ptr<Stage> make_find(const Target& target, const ir::Find& op, DType dtype,
                                 int64_t length) {
  if (length > INT32_MAX) return nullptr;
  return std::make_unique<FindStage>(target,
                                     kernels::FindArgs{.holds_bytes = dtype == DType::kUInt8,
                                                       .finds_least = op.finds_least,
                                                       .takes_last = op.takes_last,
                                                       .length = length});
}

}  // namespace swath::lower
