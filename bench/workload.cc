#include "bench/workload.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <utility>

#include "bench/floor.h"

namespace pten::bench {
namespace {

// Enough for the caches to settle, for the floor and for pten alike.
constexpr int kWarmUpCalls = 3;

Tensors InputsOf(const Workload& workload) {
  Tensors tensors;
  for (const Input& input : workload.inputs) {
    const Tensor values = empty(input.shape, DataType::FLOAT64);
    auto* elements = values.data<double>();
    for (int64_t i = 0, count = values.numel(); i < count; ++i) elements[i] = input.value(i);
    tensors.push_back(cast(values, input.dtype));
  }
  return tensors;
}

size_t BytesOf(const Tensor& tensor) {
  return static_cast<size_t>(tensor.numel()) * SizeOf(tensor.dtype());
}

struct Case {
  Tensors inputs;
  size_t read_bytes = 0;
  size_t write_bytes = 0;
};

// Made at first use, so that a filter spares the rest.
const Case& CaseFor(const Workload* workload) {
  static std::map<const Workload*, Case> cases;
  const auto [entry, is_new] = cases.try_emplace(workload);
  Case& made = entry->second;
  if (!is_new) return made;
  made.inputs = InputsOf(*workload);
  for (const Tensor& input : made.inputs) made.read_bytes += BytesOf(input);
  made.read_bytes = workload->read_bytes.value_or(made.read_bytes);
  made.write_bytes = workload->write_bytes.value_or(BytesOf(workload->call(made.inputs)));
  return made;
}

// Allocating and freeing the result is part of the time.
void TimeCall(benchmark::State& state, const Workload* workload, int threads) {
  set_num_threads(threads);
  const Tensors& inputs = CaseFor(workload).inputs;
  for (int i = 0; i < kWarmUpCalls; ++i) workload->call(inputs);
  while (state.KeepRunning()) benchmark::DoNotOptimize(workload->call(inputs));
}

void TimeFloorOf(benchmark::State& state, const Workload* workload, FloorLoop loop, int threads) {
  const Case& made = CaseFor(workload);
  Floor floor(made.read_bytes, made.write_bytes, threads);
  for (int i = 0; i < kWarmUpCalls; ++i) floor.Run(loop);
  while (state.KeepRunning()) floor.Run(loop);
}

}  // namespace

// The finaliser of SplitMix64.
double Noise(int64_t i) {
  uint64_t bits = (static_cast<uint64_t>(i) + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

Family::Family(const std::string& name, std::vector<Workload> workloads) {
  for (Workload& workload : workloads) All()[name].push_back(std::move(workload));
}

std::map<std::string, std::vector<Workload>>& Family::All() {
  static std::map<std::string, std::vector<Workload>> families;
  return families;
}

std::string BenchmarkPrefix(const std::string& family, const Workload& workload, int threads) {
  return fmt::format("{}/{}/threads:{}/", family, workload.name, threads);
}

void Register(const std::string& prefix, const Workload& workload, int threads) {
  benchmark::RegisterBenchmark((prefix + "pten").c_str(), TimeCall, &workload, threads)
      ->UseRealTime();
  for (const FloorLoop& loop : FloorLoops()) {
    benchmark::RegisterBenchmark(fmt::format("{}floor:{}", prefix, loop.name).c_str(), TimeFloorOf,
                                 &workload, loop, threads)
        ->UseRealTime();
  }
}

}  // namespace pten::bench
