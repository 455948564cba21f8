// A graph prepared for one CPU. It owns the only copy of each constant, and makes the stages that
// compute the graph's operations for given shapes.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "ir/binding.h"
#include "lower/bytes/packed_conv.h"
#include "lower/conv/packed_conv.h"

namespace swath::lower {

class Program {
 public:
  struct Lowered {
    std::unique_ptr<Stage> stage;
    std::vector<ir::Value> inputs;
  };

  // Reads every constant, and depends on no file afterwards. Stages refer to the program.
  Program(ir::Graph graph, const Target& target);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const ir::Graph& graph() const { return graph_; }
  const Target& target() const { return target_; }

  // The elements of a constant that a stage or an output reads.
  const Tensor& constant(ir::Value value);

  // For an operation whose result is not empty. Neither this nor `constant` may overlap another.
  Lowered lower(ir::Value value, const ir::Binding& binding);

 private:
  bool can_pack(const ir::Node& node) const;
  void pack_convolutions();
  void own_other_constants();

  // An operation with its sizes bound.
  struct Call {
    ir::Value value;
    ir::Op op;
    std::vector<DType> dtypes;  // Of the inputs.
    std::vector<Shape> inputs;
    Shape output;
  };
  // Null if no kernel computes the operation.
  std::unique_ptr<Stage> make_stage(const Call& call);
  std::unique_ptr<Stage> make_conv_stage(const Call& call, const ir::Conv& op);
  std::unique_ptr<Stage> make_float_stage(const Call& call);
  std::unique_ptr<Stage> make_byte_stage(const Call& call) const;
  bool is_packed(ir::Value value) const {
    return convolutions_.contains(value) || integer_convolutions_.contains(value);
  }

  ir::Graph graph_;
  Target target_;
  PagePool pool_;
  std::vector<bool> has_zeros_;  // By value.
  std::unordered_map<ir::Value, std::shared_ptr<PackedConv>> convolutions_;
  std::unordered_map<ir::Value, std::shared_ptr<PackedIntegerConv>> integer_convolutions_;
  std::unordered_map<ir::Value, Filters> recurrences_;
  std::unordered_map<ir::Value, Tensor> constants_;
};

}  // namespace swath::lower
