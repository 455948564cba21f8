// Arithmetic on single bytes, and the ways in and out of them.
#include "kernels/bytes/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

template <typename From, typename To, typename Convert>
HWY_INLINE void for_each_row(const ConvertArgs args, const Convert& convert) {
  for (int64_t row = 0; row < args.rows; ++row) {
    convert(static_cast<const From*>(args.input) + row * args.input_stride,
            static_cast<To*>(args.output) + row * args.output_stride, args.columns);
  }
}

template <typename Table>
HWY_NOINLINE HWY_FLATTEN void look_up_in(const ConvertArgs& args) {
  const Table table(args.table);
  for_each_row<Byte, Byte>(args, [&](const Byte* input, Byte* output, int64_t count) {
    for_each_byte_vector(count, [&](int64_t i, const FirstBytes& lanes) {
      lanes.store(table(lanes.load(input + i)), output + i);
    });
  });
}

template <typename From>
HWY_FLATTEN void dequantize_from(const ConvertArgs& args) {
  const Ints zero_point = splat_int(args.zero_point);
  const Vector step = splat(args.scale);
  for_each_row<From, float>(args, [&](const From* input, float* output, int64_t count) {
    for_each_vector(count, [&](int64_t i, const auto& lanes) {
      const Bytes bytes = FirstBytes(lanes.count() * sizeof(From)).load(input + i);
      const Ints values = sizeof(From) == 1 ? widen_first(bytes) : hn::BitCast(Integers{}, bytes);
      lanes.store(to_floats(values - zero_point) * step, output + i);
    });
  });
}

// One rounding on every target. A byte times a float is exact in a double.
HWY_INLINE Vector fused_multiply_add(Vector bytes, Vector factor, Vector addend) {
  if constexpr (HWY_TARGET != HWY_SSE4) return hn::MulAdd(bytes, factor, addend);
  constexpr hn::ScalableTag<double> kDoubles;
  constexpr hn::Half<Floats> kHalf;
  const auto compute = [&](const auto& half_of) {
    const auto wide = [&](Vector x) { return hn::PromoteTo(kDoubles, half_of(x)); };
    return hn::DemoteTo(kHalf, wide(bytes) * wide(factor) + wide(addend));
  };
  return hn::Combine(Floats{}, compute([&](Vector x) { return hn::UpperHalf(kHalf, x); }),
                     compute([&](Vector x) { return hn::LowerHalf(kHalf, x); }));
}

// `kCompute` gives scaled values.
template <Ints (*kCompute)(const CombineArgs&, Ints, Ints)>
HWY_NOINLINE HWY_FLATTEN void combine_rows(const CombineArgs& shared) {
  const CombineArgs args = shared;  // A copy, which no store can alias.
  const Packer pack(args.finish);
  for (int64_t row = 0; row < args.rows; ++row) {
    for_each_byte_vector(args.columns, [&](int64_t column, const FirstBytes& lanes) {
      const auto load_operand = [&](const CombineArgs::Operand& operand, Ints(&values)[4]) {
        const Byte* const first = operand.data + row * operand.row_stride;
        unpack_by_blocks(operand.repeats ? hn::Set(ByteTag{}, *first) : lanes.load(first + column),
                         values);
      };
      Ints x[4];
      Ints y[4];
      load_operand(args.x, x);
      load_operand(args.y, y);
      unrolled<4>([&](auto i) { x[i] = kCompute(args, x[i], y[i]); });
      lanes.store(pack(x), args.output + row * args.output_stride + column);
    });
  }
}

HWY_INLINE Ints multiply(const CombineArgs& args, Ints x, Ints y) {
  // As pairs of int16, of which the second of x is zero.
  const Ints first = (x - splat_int(args.x.zero_point)) & splat_int(UINT16_MAX);
  return scale(args.finish.scaling, 0,
               Pairs::multiply_add(first, y - splat_int(args.y.zero_point), splat_int(0)));
}

HWY_INLINE Ints add_in_fixed_point(const CombineArgs& args, Ints x, Ints y) {
  const auto term = [](const CombineArgs::Operand& operand, Ints values) {
    return scale(operand.scaling, 0,
                 hn::ShiftLeft<CombineArgs::kHeadroom>(values - splat_int(operand.zero_point)));
  };
  x = term(args.x, x);
  y = term(args.y, y);
  return scale(args.finish.scaling, 0, args.kind == CombineArgs::Kind::kSum ? x + y : x - y);
}

HWY_INLINE Ints add_in_float(const CombineArgs& args, Ints x, Ints y) {
  const Vector part = fused_multiply_add(to_floats(y), splat(args.y.factor), splat(args.offset));
  return nearest_integers(
      hn::Min(fused_multiply_add(to_floats(x), splat(args.x.factor), part), splat(kBeyondBytes)));
}

}  // namespace

void combine(const CombineArgs& args) {
  if (args.kind == CombineArgs::Kind::kProduct) return combine_rows<multiply>(args);
  if (args.kind == CombineArgs::Kind::kFloatSum) return combine_rows<add_in_float>(args);
  combine_rows<add_in_fixed_point>(args);
}

void look_up(const ConvertArgs& args) { look_up_in<ByteTable>(args); }

void look_up_with_extensions(const ConvertArgs& args) {
#if HWY_TARGET == HWY_AVX3
  // The first CPUs with VNNI lack it.
  if (__builtin_cpu_supports("avx512vbmi")) return look_up_in<WideByteTable>(args);
#endif
  look_up(args);
}

HWY_FLATTEN void widen_bytes(const ConvertArgs& args) {
  constexpr hn::ScalableTag<std::uint16_t> kWide;
  constexpr int kCount = kByteLanes / 2;
  for_each_row<Byte, std::uint16_t>(
      args, [&](const Byte* input, std::uint16_t* output, int64_t count) {
        int64_t i = 0;
        for (; i + kCount <= count; i += kCount) {
          hn::StoreU(hn::PromoteTo(kWide, hn::LoadU(hn::Half<ByteTag>{}, input + i)), kWide,
                     output + i);
        }
        std::copy(input + i, input + count, output + i);
      });
}

HWY_FLATTEN void quantize(const ConvertArgs& args) {
  const Vector step = splat(args.scale);
  const int zero_point = args.zero_point;
  // With just under a half added, truncating is right for the float below a half too.
  const Vector half = splat(0.49999997F);
  const bool ties_away = args.ties_away;
  for_each_row<float, Byte>(args, [&](const float* input, Byte* output, int64_t count) {
    for_each_byte_vector(count, [&](int64_t first, const FirstBytes& lanes) {
      Ints values[4];
      unrolled<4>([&](auto i) {
        const int64_t start = first + i * kLanes;
        Vector x =
            lanes.is_whole()
                ? load(input + start)
                : FirstLanes(std::clamp<int64_t>(count - start, 0, kLanes)).load(input + start);
        x /= step;
        x = hn::IfThenElseZero(x == x, clamp(x, splat(-kBeyondBytes), splat(kBeyondBytes)));
        values[i] = nearest_integers(ties_away ? hn::Trunc(x + hn::CopySign(half, x)) : x);
      });
      lanes.store(in_order(pack_by_blocks(values, zero_point)), output + first);
    });
  });
}

void dequantize(const ConvertArgs& args) { dequantize_from<Byte>(args); }
void dequantize_sums(const ConvertArgs& args) { dequantize_from<std::int32_t>(args); }

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
