// A stretch of a graph's nodes, compiled for the tensors that a run brought to it.
//
// It takes nodes up to the first that is deferred. Such a node is a segment by itself, for the very
// sizes and elements that it asks for.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "import/onnx/scope.h"
#include "import/script.h"

namespace swath::import::onnx {

struct Variable {
  Tensor tensor;
  bool is_constant = false;  // Whether later runs bring this same tensor.
};

using Variables = std::unordered_map<std::string_view, Variable>;

// The shapes that each name has had, with a negative size where they differed. A segment is
// compiled for fixed sizes until they change, and from then on for any.
using ShapesSeen = std::unordered_map<std::string_view, Shape>;

class Segment {
 public:
  struct Source {
    const Needed& needed;
    const std::unordered_map<std::string_view, std::size_t>& last_readers;  // By name.
    TensorReader& tensors;
    ShapesSeen& shapes_seen;
  };

  // Starts at node `first` of those needed.
  Segment(const Source& source, std::size_t first, const Variables& variables,
          const Script::Host& host);

  // The node after its last. A segment of no nodes stands for control flow.
  std::size_t end() const { return end_; }

  // Whether a later run is at all likely to suit it.
  bool is_worth_keeping() const;

  bool suits(const Variables& variables) const;
  void run(Variables& variables, const Script::Host& host) const;

 private:
  // A variable that the nodes read, and what is assumed of it.
  struct Assumption {
    std::string_view name;
    DType dtype;
    Shape shape;                     // With a negative size for any.
    std::optional<Tensor> elements;  // If they were compiled in.
    bool is_constant = false;
  };

  class Attempt;

  std::size_t end_;
  std::vector<Assumption> assumptions_;
  std::optional<Model> model_;
  std::vector<std::string_view> inputs_;
  std::vector<std::string_view> outputs_;
  Variables known_outputs_;  // Those that the model need not compute.
};

}  // namespace swath::import::onnx
