// How many threads the process can keep busy.
#pragma once

#include <string>

namespace pten {

// The CPUs in the affinity mask of the process.
int AffinityCpuCount();

// `cpus`, lowered to the whole CPUs that the cgroup quota (v1 or v2) allows, and at least 1.
// /proc and /sys are read under `root`, which is empty outside tests.
int LimitToCgroupQuota(int cpus, const std::string& root);

}  // namespace pten
