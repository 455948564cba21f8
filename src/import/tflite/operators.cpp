#include "import/tflite/operators.h"

#include "import/printable.h"

namespace swath::import::tflite {
namespace {

constexpr auto kUnsupported = std::to_array<Operator>({
    {15, "LSH_PROJECTION"},
    {16, "LSTM"},
    {24, "RNN"},
    {27, "SVDF"},
    {48, "TOPK_V2"},
    {52, "BIDIRECTIONAL_SEQUENCE_LSTM"},
    {85, "ONE_HOT"},
    {96, "RANGE"},
    {107, "GATHER_ND"},
    {109, "WHERE"},
    {118, "IF"},
    {119, "WHILE"},
    {120, "NON_MAX_SUPPRESSION_V4"},
    {121, "NON_MAX_SUPPRESSION_V5"},
    {122, "SCATTER_ND"},
    {124, "DENSIFY"},
    {128, "CUMSUM"},
    {131, "RFFT2D"},
    {135, "COMPLEX_ABS"},
});

// The short code is signed, as Circle needs, and 127 there stands for all the later codes.
int number_of(const file::OperatorCode& code) {
  constexpr int kLater = 127;
  // Some writers fill in only the long code, which leaves the short one that of ADD.
  return code.short_code() == kLater || code.short_code() == 0 ? code.code() : code.short_code();
}

}  // namespace

const std::vector<Operator>& all_operators() {
  static const auto kRows = [] {
    std::vector<Operator> rows;
    for (const Family family :
         {activation_operators(), arithmetic_operators(), convolution_operators(),
          detection_operators(), moving_operators(), reducing_operators(), slicing_operators(),
          state_operators(), Family(kUnsupported)}) {
      rows.insert(rows.end(), family.begin(), family.end());
    }
    return rows;
  }();
  return kRows;
}

const Operator* find_operator(const File& file, const file::Operator& op) {
  const file::OperatorCode& code = file.code_of(op);
  const int number = number_of(code);
  if (number < 0 && !file.is_circle()) return nullptr;
  const auto row = std::ranges::find_if(all_operators(), [&](const Operator& known) {
    return known.code == number &&
           (number != kCustom || known.name == flatbuffers::GetStringView(code.custom_name()));
  });
  return row == all_operators().end() ? nullptr : &*row;
}

std::string operator_name(const File& file, const file::Operator& op) {
  if (const Operator* const row = find_operator(file, op)) return std::string(row->name);
  const file::OperatorCode& code = file.code_of(op);
  if (number_of(code) != kCustom) return formatted("built-in operator {}", number_of(code));
  return formatted("{} (custom)", printable(flatbuffers::GetStringView(code.custom_name())));
}

}  // namespace swath::import::tflite
