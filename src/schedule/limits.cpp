#include "schedule/limits.h"

#include "base/errors.h"
#include "base/limits.h"

namespace swath::schedule {
namespace {

void expect_few_elements(const ir::Node& node, const Shape& output) {
  if (checked_product(output) <= kMaxElements) return;
  throw past_limit("{}: a tensor may have {} elements, but its result has the shape {}",
                   node.describe(), kMaxElements, output);
}

// Unlike a convolution's, a pool's window takes no room in the file, however large it is.
void expect_few_taps(const ir::Node& node, const ir::Window& window, const Shape& input) {
  Shape taps;
  for (const ir::WindowAxis& axis : window) taps.push_back(axis.taps);
  const int64_t pixels = checked_product(std::span(input).subspan(1, taps.size()));
  if (checked_product(taps) - pixels <= kMaxIdleTaps) return;
  throw past_limit("{}: a window may have {} taps more than its input has pixels, but has {} on {}",
                   node.describe(), kMaxIdleTaps, taps, pixels);
}

// Under a vast dilation or stride, a padded copy dwarfs both the input and the output.
void expect_little_padding(const ir::Node& node, const ir::Window& window, bool transposed,
                           const Shape& input, const Shape& output) {
  constexpr double kFreeGrowth = 16;
  if (checked_product(output) == 0) return;
  auto elements = static_cast<double>(input.back());
  double padded = elements;
  for (std::size_t axis = 1; const ir::WindowAxis& along : window) {
    const int64_t reach = transposed ? ceil_div(output[axis] + along.span() - 1, along.stride)
                                     : along.footprint({0, output[axis]}).size();
    padded *= static_cast<double>(reach);
    elements *= static_cast<double>(input[axis++]);
  }
  if (padded - kFreeGrowth * elements <= kMaxPaddingElements) return;
  throw past_limit("{}: padding may add {} elements to an image, but takes it from {} to {}",
                   node.describe(), kMaxPaddingElements, elements, padded);
}

}  // namespace

void expect_within_limits(const ir::Graph& graph, const ir::Binding& binding) {
  for (ir::Value value = 0; value < graph.size(); ++value) {
    const ir::Node& node = graph[value];
    if (node.op() == nullptr) continue;
    const Shape& output = binding.shapes[value];
    expect_few_elements(node, output);
    if (const auto* const pool = node.as<ir::Pool>()) {
      expect_few_taps(node, pool->window, binding.shapes[node.inputs[0]]);
      expect_little_padding(node, pool->window, false, binding.shapes[node.inputs[0]], output);
    } else if (const auto* const conv = node.as<ir::Conv>()) {
      expect_little_padding(node, conv->window, conv->transposed, binding.shapes[node.inputs[0]],
                            output);
    }
  }
}

}  // namespace swath::schedule
