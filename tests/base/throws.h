#pragma once

#include <gmock/gmock.h>

#include "swath/error.h"

namespace swath::testing {

// Matches a function that throws an Error of this kind, with `text` in its message.
inline auto throws(Error::Kind kind, const char* text) {
  return ::testing::Throws<Error>(
      ::testing::AllOf(::testing::Property(&Error::kind, kind),
                       ::testing::Property(&Error::what, ::testing::HasSubstr(text))));
}

}  // namespace swath::testing
