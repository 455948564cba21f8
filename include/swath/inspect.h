// Looks inside a model file: what it is made of, and whether the engine computes it faithfully.

#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "swath/conv.h"
#include "swath/model.h"

namespace swath {

struct Inspection {
  /// Of a convolution or a pool, with an entry for each spatial axis.
  struct Window {
    Shape kernel;
    Shape strides;
    Shape dilations;
    std::vector<std::pair<std::int64_t, std::int64_t>> pads;
    Padding padding = Padding::kExplicit;
    std::int64_t groups = 1;
  };

  struct Layer {
    std::string name;
    std::string type;  ///< The file's operator, or after optimisation the engine's.
    std::optional<Window> window;
    std::vector<std::string> fused;  ///< What a convolution does to its sums.
    std::optional<TensorInfo> output;
    std::int64_t parameters = 0;  ///< Those that several layers share count for the first.
    std::optional<std::int64_t> multiply_adds;  ///< By the definition, if the sizes are known.
  };

  /// For one axis of the first input along which some window slides.
  struct ReceptiveField {
    int axis = 0;
    std::int64_t size = 0;
    /// Whether a later layer, such as a global pool, combines the whole axis or mixes it with
    /// another. The size is then the widest before that.
    bool ends_early = false;
  };

  std::vector<Layer> layers;                     ///< In order, less those that only work out sizes.
  std::vector<ReceptiveField> receptive_fields;  ///< None for a model with control flow.
  std::optional<std::int64_t> parameters;
  std::optional<std::int64_t> weight_bytes;
  std::optional<std::int64_t> multiply_adds;
  std::optional<std::int64_t> working_bytes;  ///< Of one run, beside its inputs and outputs.
};

struct InspectOptions {
  Options engine;
  bool optimized = false;

  /// These settle the sizes. A model with control flow is run on them, and shows what that run
  /// reaches. Without them, it shows only its layers' names and types.
  std::optional<std::vector<Tensor>> inputs;
};

SWATH_EXPORT Inspection inspect(const std::filesystem::path& path,
                                const InspectOptions& options = {});

struct Comparison {
  /// Both figures are infinite if NaN or infinity lie in different places.
  struct Difference {
    std::string name;
    double error = 0;    ///< Relative, in the L2 norm.
    double largest = 0;  ///< Absolute, of any one element.
  };

  /// What one precision gives on these inputs.
  struct Tradeoff {
    Precision precision = Precision::kHighest;
    double error = 0;  ///< Of the worst output.
    double seconds = 0;
  };

  double tolerance = 0;
  std::vector<Difference> outputs;
  std::optional<Difference>
      first_departure;  ///< Names a layer, if an output is past the tolerance.
  std::vector<Tradeoff> tradeoffs;
};

struct CompareOptions {
  Options engine;

  /// Values of any of the file's tensors, which take the place of the reference interpreter's.
  std::map<std::string, Tensor> expected;

  /// By default 1e-4, 1e-3 or 1e-1, from the highest precision to the lowest.
  std::optional<double> tolerance;
};

/// Runs the optimised plan beside a plain interpreter that computes in double, and is slow.
SWATH_EXPORT Comparison compare(const std::filesystem::path& path, std::span<const Tensor> inputs,
                                const CompareOptions& options = {});

}  // namespace swath
