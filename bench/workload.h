#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pten/api/all.h"

namespace pten::bench {

// One call that is timed beside its memory floor. It reads all of its input.
struct Workload {
  std::string family;  // The summary gives a geometric mean for each.
  std::string name;
  MetaTensor input;
  std::function<Tensor(const Tensor&)> call;
};

std::vector<Workload> Workloads();

// "family/name/threads:N/".
std::string BenchmarkPrefix(const Workload& workload, int threads);

// Registers the prefix followed by "pten", and by "floor:loop" for each loop.
void Register(const Workload& workload, int threads);

// Registers "overhead/...": calls that do next to no work.
void RegisterOverheads();

}  // namespace pten::bench
