// Prints docs/operators.md.
#include "import/onnx/operators.h"
#include "import/tflite/operators.h"

int main() {
  namespace onnx = swath::import::onnx;
  fmt::print(
      "# Operators\n\n"
      "`make docs` writes this page from the importers' tables. [models.md](models.md) has the "
      "limits.\n\n## ONNX\n\n"
      "swath runs these {} operators, each in every opset from the one listed to {}.\n\n"
      "| Operator | From opset |\n|---|---:|\n",
      onnx::all_operators().size(), onnx::kNewestOpset);
  for (const auto& [name, row] : onnx::all_operators()) {
    fmt::print("| {} | {} |\n", name, row.first_opset);
  }
  std::set<std::string> names;
  for (const auto& row : swath::import::tflite::all_operators()) {
    if (row.expand != nullptr)
      names.insert(fmt::format("- `{}`{}\n", row.name, row.code < 0 ? ", only in Circle" : ""));
  }
  fmt::print("\n## TFLite and Circle\n\nswath runs these {} operators.\n\n{}", names.size(),
             fmt::join(names, ""));
}
