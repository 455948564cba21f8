// Writes an operation as name{attribute=value, ...}.
#pragma once

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/format.h"

namespace swath::ir {

// The name of an enumerator, given the names of all in their order.
template <typename Enum>
std::string_view name_among(Enum value, std::initializer_list<std::string_view> names) {
  return names.begin()[static_cast<int>(value)];
}

class Attributes {
 public:
  template <typename T>
  void add(std::string_view name, const T& value) {
    entries_.push_back(formatted("{}={}", name, value));
  }

  void add_flag(std::string_view name, bool is_set) {
    if (is_set) entries_.emplace_back(name);
  }

  // Adds a list of `field` of each item.
  template <typename Item, typename Field>
  void add_each(std::string_view name, const std::vector<Item>& items, const Field& field) {
    std::vector<std::string> values;
    for (const Item& item : items) values.push_back(formatted("{}", std::invoke(field, item)));
    add(name, formatted("[{}]", fmt::join(values, ", ")));
  }

  // The same, unless the field has its default value in every item.
  template <typename Item, typename Field>
  void add_each_if_set(std::string_view name, const std::vector<Item>& items, const Field& field) {
    const Item defaults{};
    const auto is_set = [&](const Item& item) {
      return std::invoke(field, item) != std::invoke(field, defaults);
    };
    if (std::ranges::any_of(items, is_set)) add_each(name, items, field);
  }

  std::string after(std::string_view name) const {
    if (entries_.empty()) return std::string(name);
    return formatted("{}{{{}}}", name, fmt::join(entries_, ", "));
  }

 private:
  std::vector<std::string> entries_;
};

}  // namespace swath::ir
