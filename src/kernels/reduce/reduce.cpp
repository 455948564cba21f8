// Each operation is written once, on a line that can be folded, or mapped to the line of its
// outputs. The kinds of line differ in which way a vector lies: along one line, or across several.
#include "kernels/elementary.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Short lines may lie far apart, where the hardware does not foresee them.
constexpr int64_t kLinesAhead = 12;

// Nor does it keep up with a fold, which has little to do but load.
constexpr int64_t kFloatsAhead = 512;

// So many stay in the L1 cache from one pass to the next, beside their outputs.
constexpr int64_t kCachedFloats = 3072;

// Folds `get(i)` into `total`, for each i below `count`. Four chains hide the latency, and folding
// by blocks keeps the rounding error of a long sum low.
template <typename Get, typename Combine>
HWY_INLINE Vector fold_indices(int64_t count, Vector total, const Get& get,
                               const Combine& combine) {
  constexpr int kChains = 4;
  constexpr int64_t kBlock = 256;
  int64_t i = 0;
  while (i + 2 * kChains <= count) {
    Vector chains[kChains] = {get(i), get(i + 1), get(i + 2), get(i + 3)};
    const int64_t end = std::min(count, i + kBlock);
    for (i += kChains; i + kChains <= end; i += kChains) {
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

// Gives the result for each of `count` vectors in a lane of its own, and spoils them.
template <typename Combine>
HWY_INLINE Vector fold_lanes_of_each(Vector* totals, int64_t count, const Combine& combine) {
  for (int width = kLanes; width > 1; width /= 2, count = (count + 1) / 2) {
    for (int64_t i = 0; i < count; i += 2) {
      const Vector low = totals[i];
      const Vector high = totals[std::min(i + 1, count - 1)];
      totals[i / 2] =
          combine(hn::ConcatEven(Floats{}, high, low), hn::ConcatOdd(Floats{}, high, low));
    }
  }
  return totals[0];
}

// Each kind below folds and maps some lines. A fold gives figures for them, which later terms and
// maps take after the elements.

// One line that fits a register. Without loops, the work on several lines overlaps.
struct Short {
  Vector values;
  float* output;
  FirstLanes lanes;

  HWY_INLINE Vector fold(Vector identity, const auto& combine, const auto& term,
                         auto... figures) const {
    return fold_lanes(hn::IfThenElse(lanes.mask(), term(values, figures...), identity), combine);
  }

  HWY_INLINE Short map(const auto& compute, auto... figures) const {
    const Vector results = compute(values, figures...);
    lanes.store(results, output);
    return {results, output, lanes};
  }

  HWY_INLINE void set(Vector results) const { *output = hn::GetLane(results); }
};

// Lines with vectors along their runs, and one's figures in each lane. Taking each step for all of
// them hides the long wait for one line's figures.
struct Along {
  const ReduceArgs& args;
  int64_t lines;
  const float* input;
  ReduceArgs::Strides strides;  // Of the input.
  float* output;

  using Stored = std::array<float, kLanes>;

  HWY_INLINE static Stored stored(Vector figures) {
    Stored lanes;
    store(figures, lanes.data());
    return lanes;
  }

  // Calls `visit(line, apply)`, where `apply(x)` is `function` with that line's figures.
  HWY_INLINE void for_each_line(const auto& visit, const auto& function,
                                const auto&... figures) const {
    for (int64_t line = 0; line < lines; ++line)
      visit(line, [&, ... own = splat(figures[line])](Vector x) { return function(x, own...); });
  }

  HWY_INLINE Vector fold(Vector identity, const auto& combine, const auto& term,
                         auto... figures) const {
    const int64_t vectors = args.length / kLanes;
    const FirstLanes rest(args.length % kLanes);
    const auto overlap = hn::FirstN(Floats{}, kLanes - rest.count());
    // What whole vectors leave of a run. One that overlaps them loads faster than a part.
    const auto end_of = [&](const float* run, const auto& apply) {
      if (rest.count() == 0) return identity;
      if (vectors == 0) return hn::IfThenElse(rest.mask(), apply(rest.load(run)), identity);
      return hn::IfThenElse(overlap, identity, apply(load(run + args.length - kLanes)));
    };
    Vector totals[kLanes];
    const auto fold_line = [&](int64_t line, const auto& apply) {
      Vector total = identity;
      for (int64_t run = 0; run < args.runs; ++run) {
        const float* const first = input + line * strides.line + run * strides.run;
        const auto get = [&](int64_t vector) {
          __builtin_prefetch(first + vector * kLanes + kFloatsAhead);
          return apply(load(first + vector * kLanes));
        };
        const Vector whole = fold_indices(vectors, end_of(first, apply), get, combine);
        total = run == 0 ? whole : combine(total, whole);
      }
      totals[line] = total;
    };
    for_each_line(fold_line, term, stored(figures)...);
    return fold_lanes_of_each(totals, lines, combine);
  }

  HWY_INLINE Along map(const auto& compute, auto... figures) const {
    const ReduceArgs::Strides written = args.output_strides;
    const auto map_line = [&](int64_t line, const auto& apply) {
      for (int64_t run = 0; run < args.runs; ++run) {
        const float* const source = input + line * strides.line + run * strides.run;
        float* const target = output + line * written.line + run * written.run;
        for_each_vector(args.length, [&](int64_t i, const auto& lanes) {
          lanes.store(apply(lanes.load(source + i)), target + i);
        });
      }
    };
    for_each_line(map_line, compute, stored(figures)...);
    return {args, lines, output, written, output};
  }

  HWY_INLINE void set(Vector results) const {
    const Stored lanes = stored(results);
    for (int64_t line = 0; line < lines; ++line)
      output[line * args.output_strides.line] = lanes[line];
  }
};

// One line in each lane.
struct Across {
  const ReduceArgs& args;
  const float* input;
  int64_t run_stride;  // Of the input.
  float* output;
  FirstLanes lanes;

  HWY_INLINE Vector fold(Vector identity, const auto& combine, const auto& term,
                         auto... figures) const {
    const auto get = [&](int64_t run) {
      return term(lanes.load(input + run * run_stride), figures...);
    };
    return fold_indices(args.runs, identity, get, combine);
  }

  HWY_INLINE Across map(const auto& compute, auto... figures) const {
    for (int64_t run = 0; run < args.runs; ++run)
      lanes.store(compute(lanes.load(input + run * run_stride), figures...),
                  output + run * args.output_strides.run);
    return {args, output, args.output_strides.run, output, lanes};
  }

  HWY_INLINE void set(Vector results) const { lanes.store(results, output); }
};

struct Itself {
  HWY_INLINE Vector operator()(Vector x) const { return x; }
};
constexpr Itself kItself;

template <typename Lines>
HWY_INLINE Vector sum(const Lines& lines, const auto& term, auto... figures) {
  return lines.fold(zero(), [](Vector a, Vector b) { return a + b; }, term, figures...);
}

// A plain maximum may drop NaN. That does no harm here, since its own power spoils the total.
template <typename Lines>
HWY_INLINE Vector shift_of(const Lines& lines) {
  return lines.fold(splat(-kInfinity), [](Vector a, Vector b) { return hn::Max(a, b); }, kItself);
}

template <typename Lines>
HWY_INLINE void softmax(const Lines& lines) {
  const Lines powers =
      lines.map([](Vector x, Vector by) { return exp_of_negative(x - by); }, shift_of(lines));
  powers.map([](Vector x, Vector by) { return x * by; }, splat(1) / sum(powers, kItself));
}

// Leaving out one largest element's 1 keeps the digits of a probability close to it.
template <typename Lines>
HWY_INLINE void log_softmax(const Lines& lines) {
  const Vector shift = shift_of(lines);
  const Vector ties =
      sum(lines, [](Vector x, Vector by) { return hn::IfThenElseZero(x == by, splat(1)); }, shift);
  const Vector others = sum(
      lines, [](Vector x, Vector by) { return hn::IfThenZeroElse(x == by, exp(x - by)); }, shift);
  const Vector poison = shift - shift;  // An infinite largest element leaves no probabilities.
  lines.map([](Vector x, Vector by, Vector log_total) { return x - by - log_total; }, shift,
            log_of_one_plus(others + (ties - splat(1))) + poison);
}

// The deviations from a first mean add up to that mean's rounding error, which matters where the
// mean is far above the spread.
template <typename Lines>
HWY_INLINE void normalize(const Lines& lines, Vector count, float epsilon) {
  const Vector rough = sum(lines, kItself) / count;
  const Vector rest = sum(lines, [](Vector x, Vector mean) { return x - mean; }, rough) / count;
  const Vector square =
      sum(lines, [](Vector x, Vector mean) { return (x - mean) * (x - mean); }, rough) / count;
  const Vector variance = at_least(hn::NegMulAdd(rest, rest, square), zero());
  lines.map(
      [](Vector x, Vector mean, Vector error, Vector scale) { return (x - mean - error) * scale; },
      rough, rest, splat(1) / hn::Sqrt(variance + splat(epsilon)));
}

template <typename Lines>
HWY_INLINE void reduce_lines(const ReduceArgs& args, const Lines& lines) {
  const auto set_fold = [&](float identity, const auto& combine) {
    lines.set(lines.fold(splat(identity), combine, kItself));
  };
  const Vector count = splat(static_cast<float>(args.runs * args.length));
  using enum ReduceArgs::Kind;
  switch (args.kind) {
    case kSum:
    case kMean:
      return lines.set(sum(lines, kItself) / (args.kind == kMean ? count : splat(1)));
    case kProduct:
      return set_fold(1, [](Vector a, Vector b) { return a * b; });
    case kMin:
      return set_fold(kInfinity, [](Vector a, Vector b) { return minimum(a, b); });
    case kMax:
      return set_fold(-kInfinity, [](Vector a, Vector b) { return maximum(a, b); });
    case kSoftmax:
      return softmax(lines);
    case kLogSoftmax:
      return log_softmax(lines);
    case kNormalize:
      return normalize(lines, count, args.epsilon);
  }
}

}  // namespace

HWY_FLATTEN void reduce(const ReduceArgs& given) {
  const ReduceArgs args = given;  // Stores could alias the original.
  const auto input = [&](int64_t line) { return args.input + line * args.input_strides.line; };
  const auto output = [&](int64_t line) { return args.output + line * args.output_strides.line; };
  if (args.length == 1) {
    for (int64_t line = 0; line < args.lines; line += kLanes) {
      const FirstLanes lanes(std::min<int64_t>(kLanes, args.lines - line));
      reduce_lines(
          args, Across{args, args.input + line, args.input_strides.run, args.output + line, lanes});
    }
  } else if (args.runs == 1 && args.length <= kLanes) {
    const FirstLanes lanes(args.length);
    for (int64_t line = 0; line < args.lines; ++line) {
      __builtin_prefetch(input(line + kLinesAhead));
      reduce_lines(args, Short{lanes.load(input(line)), output(line), lanes});
    }
  } else {
    const int64_t most = std::clamp<int64_t>(
        kCachedFloats / std::max<int64_t>(args.runs * args.length, 1), 1, kLanes);
    for (int64_t line = 0; line < args.lines; line += most)
      reduce_lines(args, Along{args, std::min(most, args.lines - line), input(line),
                               args.input_strides, output(line)});
  }
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
