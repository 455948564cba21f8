// Kernels that only move bytes.
#include "kernels/bytes/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace swath::kernels::SWATH_TARGET {
namespace {

using Args = CopyArgsOf<Byte>;

constexpr int kBlockBytes = 16;  // Shuffles of narrow lanes stay within so many.
constexpr int kPanel = kPanelVectors * kLanes;

template <int kCount>
HWY_INLINE auto first_bytes(Bytes bytes) {
  if constexpr (kCount == kByteLanes) {
    return bytes;
  } else {
    return hn::LowerHalf(bytes);
  }
}

// Each round zips line i with line i + half, and log2(side) such rounds are a transposition.
template <typename T>
HWY_FLATTEN void transpose(const CopyArgsOf<T> args) {
  constexpr int kSide = kBlockBytes / sizeof(T);
  constexpr hn::CappedTag<T, kSide> kLine;
  for_each_block<kSide>(args.rows, [&](int64_t row) {
    for_each_block<kSide>(args.columns, [&](int64_t column) {
      hn::Vec<decltype(kLine)> lines[kSide];
      unrolled<kSide>([&](auto i) {
        lines[i] = hn::LoadU(kLine, args.source + row + (column + i) * args.source_strides.column);
      });
      unrolled<hwy::CeilLog2(kSide)>([&](auto) {
        hn::Vec<decltype(kLine)> zipped[kSide];
        unrolled<kSide / 2>([&](auto i) {
          zipped[2 * i] = hn::InterleaveLower(kLine, lines[i], lines[i + kSide / 2]);
          zipped[2 * i + 1] = hn::InterleaveUpper(kLine, lines[i], lines[i + kSide / 2]);
        });
        unrolled<kSide>([&](auto i) { lines[i] = zipped[i]; });
      });
      unrolled<kSide>([&](auto i) {
        hn::StoreU(lines[i], kLine, args.target + (row + i) * args.target_strides.row + column);
      });
    });
  });
}

HWY_FLATTEN void interleave_colours(const Args args) {
  for_each_block<kByteLanes>(args.rows, [&](int64_t row) {
    const auto plane = [&](int i) {
      return hn::LoadU(ByteTag{}, args.source + row + i * args.source_strides.column);
    };
    hn::StoreInterleaved3(plane(0), plane(1), plane(2), ByteTag{}, args.target + 3 * row);
  });
}

template <bool kRepeats>
HWY_FLATTEN void copy_rows(const Args args) {
  for (int64_t row = 0; row < args.rows; ++row) {
    const Byte* const source = args.source + row * args.source_strides.row;
    Byte* const target = args.target + row * args.target_strides.row;
    for_each_byte_vector(args.columns, [&](int64_t column, const FirstBytes& lanes) {
      lanes.store(kRepeats ? hn::Set(ByteTag{}, *source) : lanes.load(source + column),
                  target + column);
    });
  }
}

}  // namespace

void copy_halves(const CopyArgsOf<std::uint16_t>& args) {
  const bool transposes = args.target_strides.column == 1 && args.source_strides.row == 1;
  if (transposes && std::min(args.rows, args.columns) >= kBlockBytes / 2) return transpose(args);
  copy_elements(args);
}

void copy_bytes(const Args& args) {
  if (args.target_strides.column != 1) return copy_elements(args);
  if (args.source_strides.column == 0) return copy_rows<true>(args);
  if (args.source_strides.column == 1) return copy_rows<false>(args);
  if (args.source_strides.row == 1) {
    if (std::min(args.rows, args.columns) >= kBlockBytes) return transpose(args);
    if (args.rows >= kByteLanes && args.columns == 3 && args.target_strides.row == 3) {
      return interleave_colours(args);
    }
  }
  copy_elements(args);
}

HWY_FLATTEN void interleave_rows(const InterleaveArgs& shared) {
  const InterleaveArgs args = shared;  // A copy, which no store can alias.
  const Range inside = args.columns.intersect(args.valid);
  const int64_t before = inside.empty() ? 0 : inside.begin - args.columns.begin;
  // Narrow pixels that lie side by side go several to a vector.
  const bool is_flat =
      args.input_stride == args.channels && args.output_stride == kWordBytes * args.channels;
  const int64_t together = is_flat ? kPanel / args.channels : 1;
  Byte* output = args.output;
  for (const InterleaveArgs::Line& line : args.lines) {
    // A row that is not in the input is read, over and over, from a vector on the stack.
    alignas(kByteLanes) Byte fills[kWordBytes][kByteLanes];
    Bytes padding[kWordBytes];
    const Byte* rows[kWordBytes];
    int64_t strides[kWordBytes];
    unrolled<kWordBytes>([&](auto i) {
      const bool is_present = line[i] > InterleaveArgs::kZeros;
      padding[i] = hn::Set(ByteTag{}, line[i] == InterleaveArgs::kZeros ? 0 : args.padding);
      hn::Store(padding[i], ByteTag{}, fills[i]);
      rows[i] = is_present ? args.input + line[i] + inside.begin * args.input_stride : fills[i];
      strides[i] = is_present ? args.input_stride : 0;
    });

    const auto write = [&](const Bytes(&values)[kWordBytes], int64_t columns) {
      const auto part = [&](int i) { return first_bytes<kPanel>(values[i]); };
      hn::StoreInterleaved4(part(0), part(1), part(2), part(3), hn::CappedTag<Byte, kPanel>{},
                            output);
      output += columns * args.output_stride;
    };
    const auto pad = [&](int64_t columns) {
      for (; columns > 0; --columns) write(padding, 1);
    };
    int64_t left = inside.size();
    const auto copy = [&](int64_t columns, const FirstBytes& lanes) {
      for (; left >= columns; left -= columns) {
        Bytes values[kWordBytes];
        unrolled<kWordBytes>([&](auto i) {
          values[i] = lanes.load(rows[i]);
          rows[i] += columns * strides[i];
        });
        write(values, columns);
      }
    };

    pad(before);
    // As a constant, the usual width costs no branch.
    if (together * args.channels == kPanel) {
      copy(together, FirstBytes(kPanel));
    } else {
      copy(together, FirstBytes(together * args.channels));
    }
    copy(1, FirstBytes(args.channels));
    pad(args.columns.size() - before - inside.size());
  }
}

}  // namespace swath::kernels::SWATH_TARGET
HWY_AFTER_NAMESPACE();
