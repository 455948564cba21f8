#include "text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cwchar>
#include <cwctype>
#include <variant>

namespace swath::cli {

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    wchar_t character = 0;
    std::mbstate_t state{};
    const std::size_t length = std::mbrtowc(&character, text.data(), text.size(), &state);
    // Failures come back as lengths near SIZE_MAX.
    if (length <= text.size() && std::iswprint(character) != 0) {
      result += text.substr(0, length);
      text.remove_prefix(length);
    } else {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
      text.remove_prefix(1);
    }
  }
  return result;
}

std::string abridged(const std::string& name) {
  constexpr std::size_t kEnd = 28;
  if (name.size() <= 2 * kEnd + 3) return name;
  return fmt::format("{}...{}", name.substr(0, kEnd), name.substr(name.size() - kEnd));
}

std::string format_shape(const Shape& shape) {
  return format_shape(std::vector<TensorInfo::Size>(shape.begin(), shape.end()));
}

std::string format_shape(const std::vector<TensorInfo::Size>& shape) {
  std::vector<std::string> sizes;
  for (const TensorInfo::Size& size : shape) {
    const auto* name = std::get_if<std::string>(&size);
    constexpr std::size_t kLongestFormula = 32;
    sizes.push_back(name ? fmt::format("<{}>", name->size() > kLongestFormula ? "varies" : *name)
                         : fmt::to_string(std::get<int64_t>(size)));
  }
  return sizes.empty() ? "scalar" : fmt::to_string(fmt::join(sizes, "x"));
}

std::string precision_name(Precision precision) {
  return precision == Precision::kHighest ? "highest"
         : precision == Precision::kHigh  ? "high"
                                          : "medium";
}

void print_error(std::string_view message) {
  std::fflush(stdout);  // Keeps the two in order where they share a file.
  // Unlike print, this cannot throw on a closed stream.
  std::fputs(fmt::format("swath: {}\n", printable(message)).c_str(), stderr);
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void print_table(const std::vector<Column>& columns, std::vector<Row> rows) {
  Row headings(columns.size());
  std::ranges::transform(columns, headings.begin(), &Column::heading);
  rows.insert(rows.begin(), headings);

  std::vector<std::size_t> widths(columns.size());
  for (Row& row : rows) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      row[i] = printable(row[i]);
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      line += columns[i].align == Align::kLeft ? fmt::format("{:<{}}  ", row[i], widths[i])
                                               : fmt::format("{:>{}}  ", row[i], widths[i]);
    }
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

}  // namespace swath::cli
