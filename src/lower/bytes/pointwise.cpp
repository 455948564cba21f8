#include "lower/bytes/pointwise.h"

#include "ir/op.h"
#include "lower/bytes/finish.h"
#include "lower/copy.h"
#include "lower/loops.h"

namespace swath::lower {
namespace {

using kernels::Byte;
using kernels::CombineArgs;
using kernels::ConvertArgs;

static_assert(CombineArgs::kHeadroom == ir::Combine::kHeadroom);

Work work_for(const Target& target, const Box& box, double moves_per_vector) {
  return {.moves = moves_per_vector * static_cast<double>(box.size()) /
                   static_cast<double>(target.lanes()),
          .calls = 1};
}

// Takes the elements, and unless it has a table, a scale and a zero point.
class Conversion final : public Stage {
 public:
  struct Form {
    std::string name;
    void (*kernel)(const ConvertArgs&);
    DType from;
    DType to;
    double moves_per_vector;
    bool ties_away = false;
    ir::Lookup::Table table{};
  };

  Conversion(const Target& target, Form form) : target_(target), form_(std::move(form)) {}

  std::string algorithm() const override { return form_.name; }
  Box footprint(int /*input*/, const Box& box) const override { return box; }
  Work work(const Box& box) const override {
    return work_for(target_, box, form_.moves_per_vector);
  }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch /*scratch*/) const override {
    ConvertArgs args{.ties_away = form_.ties_away, .table = form_.table.data()};
    const auto convert = [&](const Box& part) {
      convert_box(form_.kernel, args, part, inputs[0], size_of(form_.from), output,
                  size_of(form_.to));
    };
    if (inputs.size() == 1) return convert(box);
    const auto convert_from = [&](const Box& part) {
      const int64_t place = inputs[2].layout.offset_of(part.corner());
      args.scale = *inputs[1].at(part.corner());
      args.zero_point = form_.from == DType::kInt32 ? inputs[2].as<std::int32_t>()[place]
                                                    : inputs[2].as<Byte>()[place];
      convert(part);
    };
    if (inputs[1].layout.strides[0] == 0 && inputs[2].layout.strides[0] == 0)
      return convert_from(box);
    for (int64_t image = box[0].begin; image < box[0].end; ++image)
      convert_from(box.with(0, {image, image + 1}));
  }

 private:
  const Target& target_;
  Form form_;
};

// A term is scaled with its sign, and so needs its ties.
ir::Requantization scaling_of(const ir::Combine& op, int term) {
  const Rounding rounding = op.is_float_sum() ? Rounding::kTflite : op.result.rounding;
  return {rounding, {1}, {op.terms[term].multiplier}, /*zero_point=*/1};
}

class CombineStage final : public Stage {
 public:
  CombineStage(const Target& target, const ir::Combine& op)
      : target_(target),
        name_(ir::to_string(op)),
        scalings_{PackedFinish(target, scaling_of(op, 0)), PackedFinish(target, scaling_of(op, 1))},
        finish_(target, op.result) {
    using enum CombineArgs::Kind;
    const auto operand = [&](int term) {
      return CombineArgs::Operand{.zero_point = op.terms[term].zero_point,
                                  .factor = op.terms[term].factor,
                                  .scaling = scalings_[term].get().scaling};
    };
    const auto sum = op.is_float_sum()               ? kFloatSum
                     : op.function == Function::kAdd ? kSum
                                                     : kDifference;
    args_ = {.kind = op.function == Function::kMultiply ? kProduct : sum,
             .x = operand(0),
             .y = operand(1),
             .offset = op.offset,
             .finish = finish_.get()};
  }

  std::string algorithm() const override { return name_; }
  Box footprint(int /*input*/, const Box& box) const override { return box; }
  Work work(const Box& box) const override { return work_for(target_, box, 3); }

  bool accepts_input(int /*input*/, const Layout& layout) const override {
    return layout.has_adjacent_channels() || layout.channel_stride() == 0;
  }

  void run(const Box& box, std::span<const View> inputs, const View& output,
           Scratch /*scratch*/) const override {
    Loops<3> loops(box, {&inputs[0].layout, &inputs[1].layout, &output.layout});
    const auto columns = loops.take_vectors();
    const auto rows = loops.take_innermost();
    CombineArgs args = args_;
    args.rows = rows.size;
    args.columns = columns.size;
    args.output_stride = rows.strides[2];
    loops.for_each([&](const auto& offsets) {
      for (int i = 0; CombineArgs::Operand* const operand : {&args.x, &args.y}) {
        operand->data = inputs[i].as<Byte>() + offsets[i];
        operand->row_stride = rows.strides[i];
        operand->repeats = columns.strides[i++] == 0;
      }
      args.output = output.as<Byte>() + offsets[2];
      target_.kernels.bytes.combine(args);
    });
  }

 private:
  const Target& target_;
  std::string name_;
  std::array<PackedFinish, 2> scalings_;
  PackedFinish finish_;
  CombineArgs args_;
};

std::unique_ptr<Stage> make_conversion(const Target& target, Conversion::Form form) {
  return std::make_unique<Conversion>(target, std::move(form));
}

}  // namespace

std::unique_ptr<Stage> make_quantize(const Target& target, const ir::Quantize& op) {
  return make_conversion(target, {"quantize", target.kernels.bytes.quantize, DType::kFloat32,
                                  DType::kUInt8, 5, op.ties_away});
}

std::unique_ptr<Stage> make_dequantize(const Target& target, DType from) {
  const kernels::ByteKernels& kernels = target.kernels.bytes;
  return make_conversion(
      target, {"dequantize", from == DType::kInt32 ? kernels.dequantize_sums : kernels.dequantize,
               from, DType::kFloat32, 2});
}

std::unique_ptr<Stage> make_lookup(const Target& target, const ir::Lookup& op) {
  return make_conversion(
      target, {"lookup", target.kernels.bytes.look_up, op.to, op.to, 1, false, op.table});
}

std::unique_ptr<Stage> make_combine(const Target& target, const ir::Combine& op) {
  return std::make_unique<CombineStage>(target, op);
}

}  // namespace swath::lower
