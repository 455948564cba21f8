// Prints docs/operators.md.
#include "import/onnx/operators.h"

int main() {
  namespace onnx = swath::import::onnx;
  fmt::print(
      "# ONNX operators\n\n"
      "`make docs` writes this page from the importer's table.\n\n"
      "swath runs these {} operators, each in every opset from the one listed to {}.\n"
      "[models.md](models.md) has the limits.\n\n"
      "| Operator | From opset |\n|---|---:|\n",
      onnx::all_operators().size(), onnx::kNewestOpset);
  for (const auto& [name, row] : onnx::all_operators()) {
    fmt::print("| {} | {} |\n", name, row.first_opset);
  }
}
