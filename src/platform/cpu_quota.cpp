#include "platform/cpu_quota.h"

#include <algorithm>
#include <climits>
#include <fstream>
#include <string>

#include "base/arithmetic.h"

namespace swath::platform {
namespace {

namespace fs = std::filesystem;

// No limit is "max" in the second version, and -1 in the first.
int quota_of(const fs::path& group) {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return INT_MAX;
  return static_cast<int>(std::min<int64_t>(ceil_div(quota, period), INT_MAX));
}

}  // namespace

std::optional<int> cpu_quota(const fs::path& root) {
  int least = INT_MAX;
  // Each line is "number:controllers:path", with no controllers in the second version.
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(memberships, number, ':') &&
                                              std::getline(memberships, controllers, ':') &&
                                              std::getline(memberships, path);) {
    if (!controllers.empty() && !(',' + controllers + ',').contains(",cpu,")) continue;
    // Every ancestor's quota holds too. A container may see its own group as the top one.
    fs::path group = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    least = std::min(least, quota_of(group));
    for (const fs::path& name : fs::path(path).relative_path())
      least = std::min(least, quota_of(group /= name));
  }
  return least < INT_MAX ? std::optional(least) : std::nullopt;
}

}  // namespace swath::platform
