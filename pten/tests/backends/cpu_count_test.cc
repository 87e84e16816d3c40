// The default number of threads.
#include "pten/backends/cpu/cpu_count.h"

#include <gmock/gmock.h>
#include <sched.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "pten/backends/cpu/executor.h"
#include "pten/tests/support/fresh_process.h"
#include "pten/tests/support/warning_log.h"

namespace pten {
namespace {

namespace fs = std::filesystem;

// Paths are relative to /sys/fs/cgroup.
using GroupFiles = std::map<std::string, std::string>;

int LimitOf64(const std::string& memberships, const GroupFiles& files) {
  const fs::path root = testing::TempDir() + "pten_cgroup_" + std::to_string(getpid());
  const auto write = [](const fs::path& path, const std::string& text) {
    fs::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  };
  write(root / "proc/self/cgroup", memberships);
  for (const auto& [path, text] : files) write(root / "sys/fs/cgroup" / path, text);
  const int limit = LimitToCgroupQuota(64, root);
  fs::remove_all(root);
  return limit;
}

TEST(CpuCount, FollowsAVersion2Quota) {
  const std::pair<const char*, int> cases[] = {{"200000 100000", 2},
                                               {"250000 100000", 2},
                                               {"50000 100000", 1},
                                               {"max 100000", 64},
                                               {"9000000 100000", 64},
                                               {"200000 0", 64},
                                               {"", 64}};
  for (const auto& [quota, expected] : cases) {
    EXPECT_EQ(LimitOf64("0::/", {{"cpu.max", quota}}), expected) << quota;
  }
}

TEST(CpuCount, FollowsAVersion1Quota) {
  const std::pair<const char*, int> cases[] = {{"200000", 2}, {"50000", 1}, {"-1", 64}};
  for (const auto& [quota, expected] : cases) {
    for (const std::string group : {"cpu", "cpu,cpuacct", "cpu,cpuacct/docker/app"}) {
      const GroupFiles files = {{group + "/cpu.cfs_quota_us", quota},
                                {group + "/cpu.cfs_period_us", "100000"}};
      EXPECT_EQ(LimitOf64("5:memory:/other\n4:cpu,cpuacct:/docker/app", files), expected)
          << quota << " in " << group;
    }
  }
}

TEST(CpuCount, TakesTheTightestQuotaAmongItsAncestors) {
  EXPECT_EQ(LimitOf64("0::/pod/app", {{"cpu.max", "max 100000"},
                                      {"pod/cpu.max", "300000 100000"},
                                      {"pod/app/cpu.max", "800000 100000"},
                                      {"pod/other/cpu.max", "100000 100000"}}),
            3);
}

TEST(CpuCount, IsUnlimitedWithoutCgroups) { EXPECT_EQ(LimitOf64("", {}), 64); }

TEST(CpuCount, FollowsTheAffinityMask) {
  test::RunIn({.environment = {{"PTEN_NUM_THREADS", ""}}}, [] {
    cpu_set_t allowed;
    ASSERT_EQ(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
    cpu_set_t narrowed = {};
    for (int cpu = 0, count = 0; cpu < CPU_SETSIZE && count < 3; ++cpu) {
      if (!CPU_ISSET(cpu, &allowed)) continue;
      CPU_SET(cpu, &narrowed);
      ASSERT_EQ(sched_setaffinity(0, sizeof(narrowed), &narrowed), 0);
      set_num_threads(0);
      EXPECT_EQ(AffinityCpuCount(), ++count);
      EXPECT_EQ(get_num_threads(), LimitToCgroupQuota(count, ""));
    }
  });
}

TEST(CpuCount, GivesWayToTheEnvironmentAndThatToTheHost) {
  test::RunIn({.environment = {{"PTEN_NUM_THREADS", "37"}}}, [] {
    EXPECT_EQ(get_num_threads(), 37);
    set_num_threads(5);
    EXPECT_EQ(get_num_threads(), 5);
    set_num_threads(0);
    EXPECT_EQ(get_num_threads(), 37);
  });
}

TEST(CpuCount, WarnsOfABadSettingAndIgnoresIt) {
  for (const std::string setting : {"0", "many", "1025"}) {
    test::RunIn({.environment = {{"PTEN_NUM_THREADS", setting}}}, [&] {
      const test::WarningLog log;
      EXPECT_EQ(get_num_threads(), LimitToCgroupQuota(AffinityCpuCount(), ""));
      EXPECT_THAT(log.messages(),
                  testing::ElementsAre(testing::HasSubstr("=" + setting + " is ignored")));
    });
  }
}

}  // namespace
}  // namespace pten
