#include "pten/backends/cpu/cpu_count.h"

#include <absl/strings/str_split.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <vector>

namespace pten {
namespace {

constexpr int64_t kNoQuota = INT64_MAX;

// v2 keeps "quota period" in one file and v1 uses two. No limit is "max" in v2 and -1 in v1.
int64_t QuotaOf(const std::string& group) {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(group + "/cpu.max") >> quota >> period)) {
    std::ifstream(group + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(group + "/cpu.cfs_period_us") >> period;
  }
  // Rounded down: a thread that the kernel throttles holds up all the others.
  return quota > 0 && period > 0 ? quota / period : kNoQuota;
}

// A limit on any ancestor binds too. Walking up also finds the group of a container that is
// mounted at the root while /proc shows its path on the host.
int64_t TightestQuota(const std::string& mount, std::string path) {
  int64_t quota = QuotaOf(mount);
  for (; path.starts_with('/'); path.erase(path.rfind('/'))) {
    quota = std::min(quota, QuotaOf(mount + path));
  }
  return quota;
}

}  // namespace

CpuMask ProcessCpus() {
  CpuMask mask = {};
  sched_getaffinity(getpid(), sizeof(mask), mask.data());
  return mask;
}

int AffinityCpuCount() {
  const CpuMask mask = ProcessCpus();
  return std::max(CPU_COUNT_S(sizeof(mask), mask.data()), 1);
}

int LimitToCgroupQuota(int cpus, const std::string& root) {
  const std::string mounts = root + "/sys/fs/cgroup";
  int64_t limit = std::min({int64_t{cpus}, QuotaOf(mounts), QuotaOf(mounts + "/cpu")});

  // Lines are "id:controllers:path", with no controllers for v2.
  std::ifstream memberships(root + "/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() == 3) {
      limit = std::min(limit, TightestQuota(mounts + "/" + fields[1], fields[2]));
    }
  }
  return static_cast<int>(std::max<int64_t>(limit, 1));
}

}  // namespace pten
