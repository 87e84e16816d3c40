// Times each workload beside its memory floor, and prints their ratios. The repetitions of all the
// benchmarks are shuffled together and the quietest of each counts, so that noise hits both alike.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "bench/workload.h"

namespace pten::bench {
namespace {

constexpr int kThreadCounts[] = {1, 2};

class RatioReporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    PrintBasicContext(&GetErrorStream(), context);
    GetErrorStream() << "Instruction set: " << default_simd_target() << '\n';
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const double nanoseconds =
          run.real_accumulated_time * 1e9 / static_cast<double>(run.iterations);
      const auto [entry, is_new] = fastest_.emplace(run.run_name.function_name, nanoseconds);
      entry->second = std::min(entry->second, nanoseconds);
    }
  }

  void Finalize() override {
    for (const auto& [family, workloads] : Family::All()) PrintFamily(family, workloads);

    if (!std::isnan(Fastest("overhead/"))) fmt::print("\n{:<24}{:>10}\n", "overhead", "ns");
    for (const auto& [name, nanoseconds] : fastest_) {
      if (!name.starts_with("overhead/")) continue;
      fmt::print("{:<24}{:>10.1f}\n", name.substr(name.find('/') + 1), nanoseconds);
    }
  }

 private:
  // NaN if no such benchmark ran.
  double Fastest(const std::string& prefix) const {
    double best = std::numeric_limits<double>::quiet_NaN();
    for (const auto& [name, nanoseconds] : fastest_) {
      if (name.starts_with(prefix)) best = std::fmin(best, nanoseconds);
    }
    return best;
  }

  void PrintFamily(const std::string& family, const std::vector<Workload>& workloads) const {
    if (std::isnan(Fastest(family + "/"))) return;
    fmt::print("\n{:<24}", family);
    for (const int threads : kThreadCounts) {
      fmt::print("{:>14}{:>10}{:>7}", fmt::format("{} thr. us", threads), "floor us", "ratio");
    }

    std::map<int, double> log_ratios;
    int count = 0;
    for (const Workload& workload : workloads) {
      if (std::isnan(Fastest(fmt::format("{}/{}/", family, workload.name)))) continue;
      ++count;
      fmt::print("\n{:<24}", workload.name);
      // Fewer threads count towards the floor too, or a busy CPU would flatter the ratio.
      double floor = std::numeric_limits<double>::quiet_NaN();
      for (const int threads : kThreadCounts) {
        const std::string prefix = BenchmarkPrefix(family, workload, threads);
        const double time = Fastest(prefix + "pten");
        floor = std::fmin(floor, Fastest(prefix + "floor"));
        fmt::print("{:>14.1f}{:>10.1f}{:>7.2f}", time / 1e3, floor / 1e3, time / floor);
        log_ratios[threads] += std::log(time / floor);
      }
    }
    fmt::print("\n{:<24}", "geometric mean");
    for (const auto& [threads, sum] : log_ratios) fmt::print("{:>31.2f}", std::exp(sum / count));
    fmt::print("\n");
  }

  std::map<std::string, double> fastest_;  // Nanoseconds for one call.
};

// False if the filter matches nothing.
bool RunAll() {
  for (const auto& [family, workloads] : Family::All()) {
    for (const Workload& workload : workloads) {
      for (const int threads : kThreadCounts) {
        Register(BenchmarkPrefix(family, workload, threads), workload, threads);
      }
    }
  }
  RegisterOverheads();
  RatioReporter reporter;
  return benchmark::RunSpecifiedBenchmarks(&reporter) > 0;
}

}  // namespace
}  // namespace pten::bench

int main(int argc, char** argv) {
  // The defaults come first, so that the command line overrides them.
  std::string defaults[] = {"--benchmark_repetitions=8", "--benchmark_min_time=0.02",
                            "--benchmark_enable_random_interleaving=true"};
  std::vector<char*> arguments(argv, argv + argc);
  for (std::string& flag : defaults) arguments.insert(arguments.begin() + 1, flag.data());
  argc = static_cast<int>(arguments.size());
  benchmark::Initialize(&argc, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(argc, arguments.data())) return 1;

  // libstdc++ skips atomic reference counts until a thread has run, which would flatter overheads.
  std::thread([] {}).join();

  return pten::bench::RunAll() ? 0 : 1;
}
