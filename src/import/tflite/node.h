// One operator of the file, as its expansion sees it.
//
// An expansion may give floats for an output that is quantised, and they are then quantised for it.
// So an operator with no integer form of its own only has to ask for its inputs as `real`.

#pragma once

#include "import/idioms.h"
#include "import/tflite/scope.h"

namespace swath::import::tflite {

using Outputs = std::vector<Operand>;

// The bounds of a fused activation.
struct Bounds {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
};

class Node {
 public:
  Node(Scope& scope, const file::Operator& op)
      : scope_(scope),
        op_(op),
        inputs_(to_vector<int64_t>(op.inputs())),
        outputs_(to_vector<int64_t>(op.outputs())) {}

  Scope& scope() const { return scope_; }
  ir::Builder& builder() const { return scope_.builder(); }
  const file::Operator& op() const { return op_; }

  int input_count() const { return static_cast<int>(inputs_.size()); }
  int output_count() const { return static_cast<int>(outputs_.size()); }
  bool has_input(int index) const { return index < input_count() && inputs_[index] >= 0; }
  int64_t input_tensor(int index) const;
  int64_t output_tensor(int index = 0) const;
  const Declaration& declared(int index) const { return scope_.declared(input_tensor(index)); }
  const Declaration& output(int index = 0) const { return scope_.declared(output_tensor(index)); }

  // As uint8 if it has a port.
  Operand input(int index) const { return scope_.value_of(input_tensor(index)); }
  Operand input_of_rank(int index, int rank) const;
  // In the file's own type.
  Operand raw(int index) const;
  // Dequantised if it is quantised.
  Operand real(int index) const;
  // The elements of an input, which must not depend on the data.
  ir::Dims known_sizes(int index) const;
  Shape known_integers(int index) const;
  int known_axis(int index, int rank) const;

  // Whether the first input and the output are both quantised.
  bool is_quantized() const { return declared(0).has_port() && output().has_port(); }
  // `result` as the graph holds this output.
  Operand stored(const Operand& result, int index) const;

 private:
  Scope& scope_;
  const file::Operator& op_;
  Shape inputs_;
  Shape outputs_;
};

// For options that a file must give.
template <typename Options>
const Options& required(const Options* options) {
  if (options == nullptr) throw malformed("its options are missing");
  return *options;
}

// These take the code of a fused activation.
Operand activate(const Operand& x, int activation);
void fuse_activation(ir::Requantization& rule, int activation, float scale);

ir::WindowAxis window_axis(int padding, const ir::Dim& size, int64_t taps, int64_t stride,
                           int64_t dilation = 1);

}  // namespace swath::import::tflite
