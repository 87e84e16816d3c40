// How many threads the process can keep busy.
#pragma once

#include <sched.h>

#include <array>
#include <string>

namespace pten {

// Room for 8192 CPUs, the most that Linux supports.
using CpuMask = std::array<cpu_set_t, 8>;

// The affinity mask of the process, which is that of its main thread.
CpuMask ProcessCpus();

// The CPUs in it, and at least 1.
int AffinityCpuCount();

// `cpus`, lowered to the whole CPUs that the cgroup quota (v1 or v2) allows, and at least 1.
// /proc and /sys are read under `root`, which is empty outside tests.
int LimitToCgroupQuota(int cpus, const std::string& root);

}  // namespace pten
