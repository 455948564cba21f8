#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "swath/error.h"
#include "swath/export.h"
#include "swath/profile.h"
#include "swath/tensor.h"

namespace swath {

/// How much accuracy the engine may trade for speed, as one layer's relative L2 error.
enum class Precision : std::uint8_t {
  kHighest,  ///< That of plain float32 arithmetic.
  kHigh,     ///< At most 1e-5.
  kMedium,   ///< That of bfloat16.
};

/// What computes float32 convolutions.
enum class Provider : std::uint8_t {
  kSwath,
  kOneDnn,  ///< Needs a build with SWATH_WITH_ONEDNN.
};

struct Options {
  /// Threads that share one run, the caller included. Zero means one for each usable core.
  int threads = 0;
  Precision precision = Precision::kHighest;
  Provider provider = Provider::kSwath;

  /// Names of any of the file's tensors, to return in place of its outputs. What they do not need
  /// is dropped.
  std::vector<std::string> outputs;
  /// The most bytes that one run may use beside its inputs, its outputs and the weights.
  std::optional<std::int64_t> memory_limit;
};

/// Is told on the calling thread, about every 20 ms, what share of a run is done. Returning false
/// cancels the run, which then throws. So does whatever this throws.
using Progress = std::function<bool(double share)>;

/// A real value is scale * (integer - zero_point).
struct Scale {
  float scale = 1;
  std::int32_t zero_point = 0;
};

/// Describes an input or an output of a model.
struct TensorInfo {
  /// A fixed size, or the name of one that varies.
  using Size = std::variant<std::int64_t, std::string>;

  std::string name;
  DType dtype = DType::kFloat32;
  std::vector<Size> shape;
  std::optional<Scale> quantization;
};

/// What a file says about itself. Its text is as the file has it, and need not be valid UTF-8.
struct Metadata {
  std::string producer;
  std::string graph_name;
  std::string domain;
  std::string description;
  std::string graph_description;
  std::int64_t version = 0;
  std::map<std::string, std::string> properties;
  std::vector<std::string> external_files;  ///< Those that were read, from the model's folder.
};

/// A loaded network. Any number of threads may run it at once, and copies share its weights.
class SWATH_EXPORT Model {
 public:
  class Engine;
  explicit Model(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {}

  const std::vector<TensorInfo>& inputs() const;
  const std::vector<TensorInfo>& outputs() const;
  const Metadata& metadata() const;
  int threads() const;

  /// Runs on tensors in the order of `inputs()`, and returns those of `outputs()`.
  std::vector<Tensor> run(std::span<const Tensor> inputs, const Progress& progress = {}) const;

  /// Runs a model that has one input.
  std::vector<Tensor> run(const Tensor& input, const Progress& progress = {}) const {
    return run({&input, 1}, progress);
  }

  /// Runs on tensors given by name.
  std::vector<Tensor> run(const std::map<std::string, Tensor>& inputs,
                          const Progress& progress = {}) const;

  /// Runs into tensors of the outputs' types and shapes, which must not overlap the inputs or each
  /// other. Once the model has seen these input shapes, the call allocates nothing, unless the
  /// model has control flow, shapes that depend on data, or stages that run on the reference.
  void run(std::span<const Tensor> inputs, std::span<Tensor> outputs,
           const Progress& progress = {}) const;

  /// The same, with inputs given by name.
  void run(const std::map<std::string, Tensor>& inputs, std::span<Tensor> outputs,
           const Progress& progress = {}) const;

  /// The same, for a model that has one input.
  void run(const Tensor& input, std::span<Tensor> outputs, const Progress& progress = {}) const {
    run({&input, 1}, outputs, progress);
  }

  /// Gives a TFLite model's variables, which persist from run to run, their first values again.
  void reset() const;

  /// Times each stage over `runs` warm runs.
  Profile profile(std::span<const Tensor> inputs, int runs = 20) const;

 private:
  friend class Stream;

  std::shared_ptr<Engine> engine_;
};

/// Loads an ONNX, TFLite or Circle file. The model does not depend on the file afterwards.
SWATH_EXPORT Model load(const std::filesystem::path& path, const Options& options = {});

/// Loads a model from the bytes of a file, which are needed only during the call.
SWATH_EXPORT Model load(std::span<const std::byte> bytes, const Options& options = {});

}  // namespace swath
