// What every form of a profile's report is made from.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "swath/profile.h"

namespace swath::cli {

// The stages that use one algorithm, added up.
struct Total {
  Profile::Stage sum;
  int stages = 0;
};

// The slowest first.
std::vector<Total> totals_by_algorithm(const Profile& profile);

// What the reports say of a stage or of a total.
struct Figures {
  double milliseconds;
  double share_of_time;
  double gflops_per_second;
  double share_of_limit;  // Above 1 where an algorithm saves arithmetic.
  double predicted_milliseconds;
};

Figures figures_of(const Profile::Stage& stage, const Profile& profile);

inline constexpr auto kFigureHeadings =
    std::to_array<std::string_view>({"ms", "of time", "GFLOP/s", "of limit", "predicted ms"});
std::array<std::string, kFigureHeadings.size()> cells_of(const Figures& figures);

std::string headline(const Profile& profile);

}  // namespace swath::cli
