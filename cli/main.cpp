// The swath command: does what the arguments ask, and turns any failure into one line and a code.
#include <fmt/format.h>

#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <new>
#include <string_view>
#include <system_error>
#include <variant>

#include "arguments.h"
#include "errors.h"
#include "text.h"

namespace swath::cli {
namespace {

enum class ExitCode : std::uint8_t {
  kSuccess = 0,
  kSystemFailure = 1,
  kBadUsage = 2,
  kMalformedModel = 3,
  kUnsupportedModel = 4,
  kPastLimit = 5,
  kDeparture = 6,
};

ExitCode exit_code(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::kBadArgument:
      return ExitCode::kBadUsage;
    case Error::Kind::kMalformed:
      return ExitCode::kMalformedModel;
    case Error::Kind::kUnsupported:
      return ExitCode::kUnsupportedModel;
    case Error::Kind::kLimit:
      return ExitCode::kPastLimit;
    case Error::Kind::kCancelled:
      break;
  }
  return ExitCode::kSystemFailure;
}

ExitCode report(std::string_view message, ExitCode code) {
  print_error(message);
  return code;
}

ExitCode run(int count, const char* const* arguments) try {
  if (const auto command = parse_arguments(count, arguments)) {
    std::visit([](const auto& subcommand) { execute(subcommand); }, *command);
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
  return ExitCode::kSuccess;
} catch (const Error& error) {
  return report(error.what(), exit_code(error.kind()));
} catch (const Departure& error) {
  return report(error.what(), ExitCode::kDeparture);
} catch (const std::bad_alloc&) {
  return report("out of memory", ExitCode::kPastLimit);
} catch (const std::exception& error) {
  return report(error.what(), ExitCode::kSystemFailure);
}

}  // namespace
}  // namespace swath::cli

int main(int count, char** arguments) {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // Names in models are UTF-8, whatever the user's locale.
  // A write past the limit on a file's size then fails, and is undone.
  std::signal(SIGXFSZ, SIG_IGN);
  return static_cast<int>(swath::cli::run(count, arguments));
}
