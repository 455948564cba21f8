// The grammar of the command line. Only arguments.cpp sees CLI11, which is slow to compile.
#pragma once

#include <optional>

#include "commands.h"

namespace swath::cli {

// Returns nothing after printing the help or the version. Throws on bad usage.
std::optional<Command> parse_arguments(int count, const char* const* arguments);

}  // namespace swath::cli
