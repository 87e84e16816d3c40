#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pten/api/all.h"

namespace pten::bench {

using Tensors = std::vector<Tensor>;

// In [0, 1), and the same for the same `i` in every run.
double Noise(int64_t i);

struct Input {
  DataType dtype;
  DDim shape;

  // The element at a row-major position. The default also fills an integer tensor with variety.
  std::function<double(int64_t)> value = [](int64_t i) { return 100 * Noise(i); };
};

// One call that is timed beside its memory floor.
struct Workload {
  std::string name;
  std::vector<Input> inputs;
  std::function<Tensor(const Tensors&)> call;

  // What the floor moves, if not all of the inputs and the result.
  std::optional<size_t> read_bytes = std::nullopt;
  std::optional<size_t> write_bytes = std::nullopt;
};

// The summary gives a geometric mean for each family. A file in workloads/ adds its own by defining
// one of these at namespace scope.
struct Family {
  Family(const std::string& name, std::vector<Workload> workloads);

  static std::map<std::string, std::vector<Workload>>& All();
};

// "family/name/threads:N/".
std::string BenchmarkPrefix(const std::string& family, const Workload& workload, int threads);

// Registers the prefix followed by "pten", and by "floor:loop" for each loop.
void Register(const std::string& prefix, const Workload& workload, int threads);

// Registers "overhead/...": calls that do next to no work.
void RegisterOverheads();

}  // namespace pten::bench
