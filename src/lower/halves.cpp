#include "lower/halves.h"

#include "lower/copy.h"
#include "lower/loops.h"

namespace swath::lower {
namespace {

class HalfCast final : public Stage {
 public:
  HalfCast(const Target& target, bool narrows) : target_(target), narrows_(narrows) {}

  std::string algorithm() const override { return "cast"; }
  Box footprint(int /*input*/, const Box& box) const override { return box; }
  Work work(const Box& box) const override { return copy_work(target_, box); }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch /*scratch*/) const override {
    const View& halves = narrows_ ? output : inputs[0];
    const View& floats = narrows_ ? inputs[0] : output;
    Loops<2> loops(box, {&halves.layout, &floats.layout});
    const int64_t count = loops.take_adjacent();
    loops.for_each([&](const auto& offsets) {
      void* const half = static_cast<std::uint16_t*>(halves.data) + offsets[0];
      if (narrows_)
        return target_.kernels.narrow_to_halves(floats.floats() + offsets[1], half, count);
      target_.kernels.widen_halves(half, floats.floats() + offsets[1], count);
    });
  }

 private:
  const Target& target_;
  bool narrows_;
};

}  // namespace

std::unique_ptr<Stage> make_half_cast(const Target& target, DType to) {
  return std::make_unique<HalfCast>(target, to == DType::kFloat16);
}

}  // namespace swath::lower
