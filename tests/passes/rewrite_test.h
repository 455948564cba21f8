// The fixture of the tests of single rewrites: a test builds a network, and states what remains.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/network.h"

namespace swath::passes {

using ir::Value;
using enum Function;

// A base, so that it exists before the network that draws from it.
struct Seeded {
  testing::Random random{1};
};

class RewriteTest : public ::testing::Test, protected Seeded, protected testing::Network {
 protected:
  RewriteTest() : Network(random) {}

  // A channels-first view of a channels-last input, whose transpose cancels the first one after it.
  Value image(int64_t channel_count = 4) {
    return to_channels_first(float_input("x", {2, 6, 7, channel_count}));
  }

  // Optimises the network with these outputs, and expects the same results from it. Lists its
  // operations, each convolution with its epilogue: "pad conv+add+clamp softmax".
  std::string remains(const std::vector<Value>& outputs);

  // The same for one channels-first output, which is asked for channels-last.
  std::string remains_of_image(Value y) { return remains({to_channels_last(y)}); }

  Value with(Function function, Value x, double operand) {
    return apply(function, x, number(operand));
  }
};

}  // namespace swath::passes
