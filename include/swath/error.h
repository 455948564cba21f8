#pragma once

#include <stdexcept>
#include <string>

#include "swath/export.h"

namespace swath {

/// The one exception that swath throws. The message names the cause; the kind says whose it is.
class SWATH_EXPORT Error : public std::runtime_error {
 public:
  enum class Kind {
    kMalformed,    ///< The model breaks the rules of its format.
    kUnsupported,  ///< The model is valid, but uses something that swath does not run.
    kBadArgument,  ///< The call is wrong: a missing file, or an input's name, type or shape.
    kLimit,        ///< A size is past what swath or the machine can hold.
    kCancelled,    ///< A progress callback asked the run to stop.
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const noexcept { return kind_; }

 private:
  Kind kind_;
};

}  // namespace swath
