// Makes a network in code. Each call checks its types and shapes at once, and a call that throws
// leaves the builder usable.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "swath/conv.h"
#include "swath/model.h"

namespace swath {

class Value;

/// The value of one of an ONNX operator's attributes.
using Attribute = std::variant<std::int64_t, double, std::string, std::vector<std::int64_t>,
                               std::vector<float>, Tensor>;
using Attributes = std::map<std::string, Attribute>;

/// Copies of a builder add to the same network, from one thread at a time.
class SWATH_EXPORT Builder {
 public:
  /// Operators have the inputs, attributes and defaults that they have in this ONNX opset.
  explicit Builder(int opset = 21);

  /// A size is a number, or the name of one that varies.
  Value input(const std::string& name, DType dtype, const std::vector<TensorInfo::Size>& shape);
  /// Copies the elements.
  Value constant(const Tensor& tensor);
  void output(const std::string& name, const Value& value);

  /// A convolution in any form that `Conv` takes.
  Value conv(const Value& x, const Tensor& weights,
             const std::optional<Tensor>& bias = std::nullopt, const ConvForm& form = {});

  /// Any ONNX operator whose output's shape does not depend on data, such as "MaxPool". An input
  /// that is left out is std::nullopt.
  Value apply(const std::string& op, const std::vector<std::optional<Value>>& inputs,
              const Attributes& attributes = {});
  /// The same for an operator with several outputs, such as "Split".
  std::vector<Value> apply_several(const std::string& op, int outputs,
                                   const std::vector<std::optional<Value>>& inputs,
                                   const Attributes& attributes = {});

  /// The builder stays as it is. `options.outputs` must be empty.
  Model compile(const Options& options = {}) const;

 private:
  friend class Value;
  struct State;

  std::int32_t index_of(const Value& value) const;

  std::shared_ptr<State> state_;
};

/// A tensor of a network that is being built. Its operators broadcast as numpy's do.
class SWATH_EXPORT Value {
 public:
  DType dtype() const;
  std::vector<TensorInfo::Size> shape() const;

  Value operator+(const Value& y) const { return combine("Add", y); }
  Value operator-(const Value& y) const { return combine("Sub", y); }
  Value operator*(const Value& y) const { return combine("Mul", y); }
  Value operator/(const Value& y) const { return combine("Div", y); }

  Value operator+(double y) const { return *this + scalar(y); }
  Value operator-(double y) const { return *this - scalar(y); }
  Value operator*(double y) const { return *this * scalar(y); }
  Value operator/(double y) const { return *this / scalar(y); }

 private:
  friend class Builder;

  Value(Builder builder, std::int32_t index) : builder_(std::move(builder)), index_(index) {}

  Value combine(const std::string& op, const Value& y) const;
  Value scalar(double number) const;

  Builder builder_;
  std::int32_t index_;
};

}  // namespace swath
