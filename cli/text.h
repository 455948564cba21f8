// Text for a terminal. Names come from files that anyone may have written, so all of them pass
// through `printable`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "swath/model.h"

namespace swath::cli {

// Spells control characters and invalid UTF-8 as \xNN, so that the result is one inert line.
std::string printable(std::string_view text);

// Keeps both ends of a name that would crowd a table.
std::string abridged(const std::string& name);

// Such as "1x3x224x224", the form that --shape takes.
std::string format_shape(const Shape& shape);
std::string format_shape(const std::vector<TensorInfo::Size>& shape);

// As --precision spells it.
std::string precision_name(Precision precision);

// One line on standard error.
void print_error(std::string_view message);

// Such as "1 thread" or "2 threads".
std::string count_of(std::size_t count, std::string_view noun);

enum class Align : std::uint8_t { kLeft, kRight };

struct Column {
  std::string_view heading;
  Align align = Align::kRight;
};

using Row = std::vector<std::string>;

// Prints aligned columns, with every cell made printable.
void print_table(const std::vector<Column>& columns, std::vector<Row> rows);

}  // namespace swath::cli
