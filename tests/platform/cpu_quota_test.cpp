#include "platform/cpu_quota.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <map>

namespace swath::platform {
namespace {

namespace fs = std::filesystem;

// With these files under sys/fs/cgroup.
std::optional<int> quota_with(const std::string& memberships,
                              std::map<std::string, std::string> files) {
  const fs::path root =
      fs::path(::testing::TempDir()) / ("swath-quota-" + std::to_string(getpid()));
  files["../../../proc/self/cgroup"] = memberships;
  for (const auto& [name, text] : files) {
    const fs::path path = (root / "sys/fs/cgroup" / name).lexically_normal();
    fs::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  const std::optional<int> quota = cpu_quota(root);
  fs::remove_all(root);
  return quota;
}

TEST(CpuQuota, IsTheLeastOfAGroupAndItsAncestorsRoundedUp) {
  EXPECT_EQ(quota_with("0::/pod/job\n", {{"pod/cpu.max", "250000 100000\n"},
                                         {"pod/job/cpu.max", "800000 100000\n"}}),
            3);
  EXPECT_EQ(quota_with("0::/\n", {{"cpu.max", "10000 100000\n"}}), 1);
}

TEST(CpuQuota, IsReadFromTheFirstVersionInsideAContainer) {
  EXPECT_EQ(
      quota_with("5:cpuset:/a\n4:cpu,cpuacct:/docker/1f\n",
                 {{"cpu/cpu.cfs_quota_us", "200000\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}),
      2);
}

TEST(CpuQuota, IsAbsentWithoutALimit) {
  EXPECT_EQ(quota_with("", {}), std::nullopt);
  EXPECT_EQ(quota_with("0::/job\n", {{"job/cpu.max", "max 100000\n"}}), std::nullopt);
  EXPECT_EQ(quota_with("1:cpu:/\n",
                       {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}),
            std::nullopt);
}

}  // namespace
}  // namespace swath::platform
