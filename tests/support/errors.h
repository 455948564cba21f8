// Checks of the errors that a call raises.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "swath/error.h"

namespace swath::testing {

// Whether `call` throws an Error of this kind, with `words` somewhere in its message.
inline ::testing::AssertionResult fails_with(Error::Kind kind, std::string_view words,
                                             const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    const bool has_words = std::string_view(error.what()).contains(words);
    if (error.kind() == kind && has_words) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure()
           << "the error has kind " << static_cast<int>(error.kind()) << ": " << error.what();
  }
  return ::testing::AssertionFailure() << "there is no error";
}

}  // namespace swath::testing
