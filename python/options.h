// The keywords that loading a model and building a convolution share.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "swath/model.h"

namespace swath::python {

// What the string given for `keyword` stands for.
template <typename T>
T choose(std::string_view keyword, std::string_view given,
         std::initializer_list<std::pair<std::string_view, T>> choices) {
  std::vector<std::string_view> names;
  for (const auto& [name, meaning] : choices) {
    if (name == given) return meaning;
    names.push_back(name);
  }
  throw Error(Error::Kind::kBadArgument,
              fmt::format(R"({} must be one of {}, not "{}")", keyword, names, given));
}

inline Options make_options(int threads, std::string_view precision, std::string_view provider) {
  return {.threads = threads,
          .precision = choose<Precision>("precision", precision,
                                         {{"highest", Precision::kHighest},
                                          {"high", Precision::kHigh},
                                          {"medium", Precision::kMedium}}),
          .provider = choose<Provider>(
              "provider", provider, {{"swath", Provider::kSwath}, {"onednn", Provider::kOneDnn}})};
}

}  // namespace swath::python
