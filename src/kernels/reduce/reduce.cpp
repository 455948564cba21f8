// Each operation is written once, on a line that can be folded, or mapped to the line of its
// outputs. The kinds of line differ in which way a vector lies: along one line, or across several.
#include "kernels/elementary.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Short lines may lie far apart, where the hardware does not foresee them.
constexpr int64_t kLinesAhead = 12;

// Folds `get(i)` for each i below `count`. Four chains hide the latency, and folding by blocks
// keeps the rounding error of a long sum low.
template <typename Get, typename Combine>
HWY_INLINE Vector fold_indices(int64_t count, Vector identity, const Get& get,
                               const Combine& combine) {
  constexpr int kChains = 4;
  constexpr int64_t kBlock = 256;
  Vector total = identity;
  int64_t i = 0;
  while (i + kChains <= count) {
    Vector chains[kChains] = {identity, identity, identity, identity};
    for (const int64_t end = std::min(count, i + kBlock); i + kChains <= end; i += kChains) {
      unrolled<kChains>(
          [&](auto chain) { chains[chain] = combine(chains[chain], get(i + chain)); });
    }
    total = combine(total, combine(combine(chains[0], chains[1]), combine(chains[2], chains[3])));
  }
  for (; i < count; ++i) total = combine(total, get(i));
  return total;
}

// Gives the result in every lane.
template <typename Combine>
HWY_INLINE Vector fold_lanes(Vector total, const Combine& combine) {
  unrolled<hwy::CeilLog2(kLanes)>([&](auto round) {
    const auto partners = hn::Iota(Integers{}, 0) ^ hn::Set(Integers{}, kLanes / 2 >> round);
    total = combine(total, hn::TableLookupLanes(total, hn::IndicesFromVec(Floats{}, partners)));
  });
  return total;
}

// One line that fits a register. Without loops, the work on several lines overlaps.
struct Short {
  Vector values;
  float* output;
  FirstLanes lanes;

  template <typename Term, typename Combine>
  HWY_INLINE Vector fold(Vector identity, const Term& term, const Combine& combine) const {
    return fold_lanes(hn::IfThenElse(lanes.mask(), term(values), identity), combine);
  }

  template <typename Compute>
  HWY_INLINE Short map(const Compute& compute) const {
    const Vector results = compute(values);
    lanes.store(results, output);
    return {results, output, lanes};
  }

  HWY_INLINE void set(Vector result) const { *output = hn::GetLane(result); }
};

// One line, with vectors along its runs.
struct Along {
  const ReduceArgs& args;
  const float* input;
  int64_t run_stride;  // Of the input.
  float* output;

  template <typename Term, typename Combine>
  HWY_INLINE Vector fold(Vector identity, const Term& term, const Combine& combine) const {
    const int64_t vectors = args.length / kLanes;
    const FirstLanes rest(args.length % kLanes);
    const auto fold_run = [&](int64_t run) {
      const float* const first = input + run * run_stride;
      const auto get = [&](int64_t vector) { return term(load(first + vector * kLanes)); };
      const Vector whole = fold_indices(vectors, identity, get, combine);
      if (args.length % kLanes == 0) return whole;
      const Vector last = term(rest.load(first + vectors * kLanes));
      return combine(whole, hn::IfThenElse(rest.mask(), last, identity));
    };
    Vector total = identity;
    for (int64_t run = 0; run < args.runs; ++run) total = combine(total, fold_run(run));
    return fold_lanes(total, combine);
  }

  template <typename Compute>
  HWY_INLINE Along map(const Compute& compute) const {
    for (int64_t run = 0; run < args.runs; ++run) {
      const float* const source = input + run * run_stride;
      float* const target = output + run * args.output_strides.run;
      for_each_vector(args.length, [&](int64_t i, const auto& lanes) {
        lanes.store(compute(lanes.load(source + i)), target + i);
      });
    }
    return {args, output, args.output_strides.run, output};
  }

  HWY_INLINE void set(Vector result) const { *output = hn::GetLane(result); }
};

// One line in each lane.
struct Across {
  const ReduceArgs& args;
  const float* input;
  int64_t run_stride;
  float* output;
  FirstLanes lanes;

  template <typename Term, typename Combine>
  HWY_INLINE Vector fold(Vector identity, const Term& term, const Combine& combine) const {
    const auto get = [&](int64_t run) { return term(lanes.load(input + run * run_stride)); };
    return fold_indices(args.runs, identity, get, combine);
  }

  template <typename Compute>
  HWY_INLINE Across map(const Compute& compute) const {
    for (int64_t run = 0; run < args.runs; ++run) {
      lanes.store(compute(lanes.load(input + run * run_stride)),
                  output + run * args.output_strides.run);
    }
    return {args, output, args.output_strides.run, output, lanes};
  }

  HWY_INLINE void set(Vector result) const { lanes.store(result, output); }
};

template <typename Line>
HWY_INLINE void reduce_line(const ReduceArgs& args, const Line& line) {
  const auto itself = [](Vector x) { return x; };
  const auto add = [](Vector a, Vector b) { return a + b; };
  const auto sum = [&](const auto& term) { return line.fold(zero(), term, add); };
  const auto largest = [&] {
    return line.fold(splat(-kInfinity), itself, [](Vector a, Vector b) { return maximum(a, b); });
  };
  const Vector count = splat(static_cast<float>(args.runs * args.length));

  using enum ReduceArgs::Kind;
  switch (args.kind) {
    case kSum:
    case kMean:
      return line.set(sum(itself) / (args.kind == kMean ? count : splat(1)));
    case kProduct:
      return line.set(line.fold(splat(1), itself, [](Vector a, Vector b) { return a * b; }));
    case kMin:
      return line.set(
          line.fold(splat(kInfinity), itself, [](Vector a, Vector b) { return minimum(a, b); }));
    case kMax:
      return line.set(largest());
    case kSoftmax: {
      const Vector shift = largest();
      const Line powers = line.map([&](Vector x) { return exp(x - shift); });
      const Vector scale = splat(1) / powers.fold(zero(), itself, add);
      powers.map([&](Vector x) { return x * scale; });
      return;
    }
    case kLogSoftmax: {
      // Leaving out one largest element's 1 keeps the digits of a probability close to it.
      const Vector shift = largest();
      const Vector ties = sum([&](Vector x) { return hn::IfThenElseZero(x == shift, splat(1)); });
      const Vector others =
          sum([&](Vector x) { return hn::IfThenZeroElse(x == shift, exp(x - shift)); });
      const Vector log_total = log_of_one_plus(others + (ties - splat(1)));
      const Vector poison = shift - shift;  // An infinite largest element leaves no probabilities.
      line.map([&](Vector x) { return x - shift - (log_total + poison); });
      return;
    }
    case kNormalize: {
      // The deviations from a first mean add up to that mean's rounding error, which matters where
      // the mean is far above the spread.
      const Vector rough = sum(itself) / count;
      const Vector rest = sum([&](Vector x) { return x - rough; }) / count;
      const Vector square = sum([&](Vector x) { return (x - rough) * (x - rough); }) / count;
      const Vector variance = at_least(hn::NegMulAdd(rest, rest, square), zero());
      const Vector scale = splat(1) / hn::Sqrt(variance + splat(args.epsilon));
      line.map([&](Vector x) { return (x - rough - rest) * scale; });
      return;
    }
  }
}

}  // namespace

HWY_FLATTEN void reduce(const ReduceArgs& args) {
  if (args.length == 1) {
    for (int64_t line = 0; line < args.lines; line += kLanes) {
      const FirstLanes lanes(std::min<int64_t>(kLanes, args.lines - line));
      reduce_line(
          args, Across{args, args.input + line, args.input_strides.run, args.output + line, lanes});
    }
    return;
  }
  for (int64_t line = 0; line < args.lines; ++line) {
    const float* const input = args.input + line * args.input_strides.line;
    float* const output = args.output + line * args.output_strides.line;
    if (args.runs == 1 && args.length <= kLanes) {
      __builtin_prefetch(input + kLinesAhead * args.input_strides.line);
      const FirstLanes lanes(args.length);
      reduce_line(args, Short{lanes.load(input), output, lanes});
    } else {
      reduce_line(args, Along{args, input, args.input_strides.run, output});
    }
  }
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
