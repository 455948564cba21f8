#include "lower/gather.h"

#include "base/errors.h"
#include "lower/whole_stage.h"
#include "reference/indexing.h"

namespace swath::lower {
namespace {

class GatherStage final : public WholeStage {
 public:
  GatherStage(int axis, const Shape& data, const Shape& indices, std::string origin)
      : WholeStage({data, indices}),
        around_(data, axis),
        count_(checked_product(indices)),
        origin_(std::move(origin)) {}

  std::string algorithm() const override { return "gather"; }

  Work work(const Box& box) const override {
    return {
        .moves = static_cast<double>(around_.outer * count_) + static_cast<double>(box.size()) / 4,
        .calls = 1};
  }

  void run(const Box& /*box*/, std::span<const View> inputs, const View& output,
           Scratch /*scratch*/) const override {
    const std::span indices(static_cast<const int64_t*>(inputs[1].data) + inputs[1].layout.offset,
                            count_);
    const auto [outer, size, inner] = around_;
    float* target = output.at({});
    for (int64_t row = 0; row < outer; ++row) {
      const float* const source = inputs[0].at({}) + row * size * inner;
      for (int64_t index : indices) {
        if (index < 0 || index >= size) [[unlikely]]
          index = resolve(index);
        if (inner == 1) {
          *target = source[index];
        } else {
          std::copy_n(source + index * inner, inner, target);
        }
        target += inner;
      }
    }
  }

 private:
  int64_t resolve(int64_t index) const {
    return with_context([&] { return origin_; },
                        [&] { return ir::resolve_index(index, around_.size); });
  }

  reference::AroundAxis around_;
  int64_t count_;
  std::string origin_;
};

}  // namespace

std::unique_ptr<Stage> make_gather(const ir::Gather& op, const Shape& data, const Shape& indices,
                                   std::string origin) {
  return std::make_unique<GatherStage>(op.axis, data, indices, std::move(origin));
}

}  // namespace swath::lower
