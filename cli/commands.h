// The subcommands, each a plain description of what was asked and a function that does it.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "inputs.h"
#include "outputs.h"
#include "swath/model.h"

namespace swath::cli {

// What most subcommands need: a model, and something to feed it.
struct Job {
  std::string model;
  Options options;
  InputRequest inputs;
};

struct RunCommand {
  Job job;
  std::optional<std::string> labels;
  std::optional<int> top;
  OutputRequest output;
  bool json = false;
};

struct InspectCommand {
  Job job;
  bool optimized = false;
  bool json = false;
};

struct CompareCommand {
  Job job;
  std::vector<std::string> expected;
  std::optional<double> tolerance;
  bool json = false;
};

struct BenchCommand {
  Job job;
  double seconds = 2;
  bool json = false;
};

struct ProfileCommand {
  Job job;
  int runs = 20;
  bool json = false;
  std::optional<std::string> trace;
  std::optional<std::string> html;
};

struct StreamCommand {
  std::string model;
  Options options;
  std::string input;
  std::optional<std::string> output;
  std::optional<int> axis;
  int chunk = 128;
  int rate = 16000;
  bool json = false;
};

using Command = std::variant<RunCommand, InspectCommand, CompareCommand, BenchCommand,
                             ProfileCommand, StreamCommand>;

void execute(const RunCommand& command);
void execute(const InspectCommand& command);
void execute(const CompareCommand& command);
void execute(const BenchCommand& command);
void execute(const ProfileCommand& command);
void execute(const StreamCommand& command);

}  // namespace swath::cli
