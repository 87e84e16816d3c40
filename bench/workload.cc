#include "bench/workload.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "bench/floor.h"

namespace pten::bench {
namespace {

Tensor InputOf(const Workload& workload) {
  return full(workload.input.dims(), 1, workload.input.dtype());
}

size_t BytesOf(const Tensor& tensor) {
  return static_cast<size_t>(tensor.numel()) * SizeOf(tensor.dtype());
}

// Allocating and freeing the result is part of the time.
void TimeCall(benchmark::State& state, const Workload& workload, int threads) {
  set_num_threads(threads);
  const Tensor x = InputOf(workload);
  for (int i = 0; i < kWarmUpCalls; ++i) workload.call(x);
  while (state.KeepRunning()) benchmark::DoNotOptimize(workload.call(x));
}

}  // namespace

std::string BenchmarkPrefix(const Workload& workload, int threads) {
  return fmt::format("{}/{}/threads:{}/", workload.family, workload.name, threads);
}

void Register(const Workload& workload, int threads) {
  const std::string prefix = BenchmarkPrefix(workload, threads);
  benchmark::RegisterBenchmark((prefix + "pten").c_str(), TimeCall, workload, threads)
      ->UseRealTime();

  const Tensor x = InputOf(workload);
  const size_t write_bytes = BytesOf(workload.call(x));
  for (const FloorLoop& loop : FloorLoops()) {
    benchmark::RegisterBenchmark(fmt::format("{}floor:{}", prefix, loop.name).c_str(), TimeFloor,
                                 loop, BytesOf(x), write_bytes, threads)
        ->UseRealTime();
  }
}

}  // namespace pten::bench
