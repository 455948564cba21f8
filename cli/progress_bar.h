#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <string>

#include "stopwatch.h"

namespace swath::cli {

// Shows on standard error, only on a terminal, and only once the work has proved long.
class ProgressBar {
 public:
  ~ProgressBar() { hide(); }

  void show(double share) {
    constexpr int kWidth = 40;
    constexpr double kPatienceMilliseconds = 300;
    if (!is_terminal_ || running_.milliseconds() < kPatienceMilliseconds) return;
    fmt::print(stderr, "\r[{:<{}}] {:3.0f}%",
               std::string(static_cast<std::size_t>(share * kWidth), '#'), kWidth, 100 * share);
    is_shown_ = true;
  }

  // Makes room for other text, until the next `show`.
  void hide() {
    if (is_shown_) std::fputs("\r\x1b[K", stderr);
    is_shown_ = false;
  }

 private:
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  bool is_shown_ = false;
  Stopwatch running_;
};

}  // namespace swath::cli
