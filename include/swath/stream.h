// Runs a model on a signal that arrives in chunks.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "swath/model.h"

namespace swath {

/// The pushes and the flush together give what one run on the whole signal does. A stream shares
/// its model's weights, keeps the model alive, and belongs to one thread at a time.
class SWATH_EXPORT Stream {
 public:
  class Engine;

  /// Time runs along `axis` of every input. Throws, with the node and the reason, if the model
  /// cannot stream so.
  Stream(const Model& model, int axis);

  /// For a model that was streamed by hand: each push is one run, in which each input named here
  /// takes what its output gave in the run before, and at first zeros.
  Stream(const Model& model, const std::map<std::string, std::string>& state);

  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  ~Stream();

  /// Those of the model, less any that carry state.
  const std::vector<TensorInfo>& inputs() const;
  const std::vector<TensorInfo>& outputs() const;

  /// Takes chunks of any one length, and gives the part of each output that has become final.
  std::vector<Tensor> push(std::span<const Tensor> chunks);
  std::vector<Tensor> push(const std::map<std::string, Tensor>& chunks);
  std::vector<Tensor> push(const Tensor& chunk) { return push({&chunk, 1}); }

  /// The same into the start of tensors that are long enough, returning the length written to each.
  /// After the first push this allocates nothing and takes no lock, unless the model has stages
  /// that run on the reference. With carried state it is `Model::run` into those tensors.
  std::span<const std::int64_t> push(std::span<const Tensor> chunks, std::span<Tensor> outputs);

  /// Ends the signal, and gives the rest of each output.
  std::vector<Tensor> flush();
  /// Starts another signal.
  void reset();

  /// Where time runs in an output, and how many of its frames each input frame makes.
  int time_axis(std::size_t output) const;
  double rate(std::size_t output) const;
  /// How many input frames past its own place an output frame waits for.
  std::int64_t delay() const;
  /// How many input frames one output frame depends on. Nothing if it is all that came before.
  std::optional<std::int64_t> receptive_field() const;

 private:
  std::unique_ptr<Engine> engine_;
};

}  // namespace swath
