// Adds the operators of one subgraph to a builder, and knows the value of each tensor and variable.

#pragma once

#include <map>

#include "import/operand.h"
#include "import/tflite/file.h"

namespace swath::import::tflite {

class Scope {
 public:
  // What persists from one run to the next.
  struct Variable {
    std::optional<Tensor> initial;
    std::optional<Operand> before;  // An input of the graph, once it has been read.
    std::optional<Operand> current;
  };

  Scope(const File& file, int64_t subgraph, ir::Builder& builder)
      : file_(file), graph_(file.subgraph(subgraph)), is_main_(subgraph == 0), builder_(builder) {}

  const File& file() const { return file_; }
  const file::Subgraph& graph() const { return graph_; }
  ir::Builder& builder() const { return builder_; }

  const Declaration& declared(int64_t tensor);
  // These take and give uint8 for a tensor that has a port.
  void define(int64_t tensor, const Operand& value) { values_.insert_or_assign(tensor, value); }
  Operand value_of(int64_t tensor);

  void add_operator(const file::Operator& op);

  // A handle is a resource tensor, or a tensor that is a variable itself.
  void name_handle(int64_t tensor, std::string name) { handles_[tensor] = std::move(name); }
  Operand read(int64_t handle);
  void assign(int64_t handle, const Operand& value) { variable(handle).current = value; }
  // Runs a subgraph now, and starts each variable from what that assigns to it.
  void initialize_by(int64_t subgraph);
  const std::map<std::string, Variable>& variables() const { return variables_; }

 private:
  Variable& variable(int64_t handle);
  void count_state(const Shape& shape);

  const File& file_;
  const file::Subgraph& graph_;
  bool is_main_;
  ir::Builder& builder_;
  std::map<int64_t, Declaration> declarations_;
  std::map<int64_t, Operand> values_;
  std::map<int64_t, std::string> handles_;
  std::map<std::string, Variable> variables_;
  int64_t state_elements_ = 0;
};

}  // namespace swath::import::tflite
