#include <benchmark/benchmark.h>

#include "bench/workload.h"

namespace pten::bench {
namespace {

template <class Call>
void RegisterOverhead(const std::string& name, const Call& call) {
  benchmark::RegisterBenchmark(("overhead/" + name).c_str(),
                               [call](benchmark::State& state) {
                                 while (state.KeepRunning()) benchmark::DoNotOptimize(call());
                               })
      ->UseRealTime()
      ->Repetitions(100)
      ->MinTime(0.002);
}

}  // namespace

void RegisterOverheads() {
  const Tensor one = full({1}, 1);
  const Tensor matrix = full({4, 6}, 1);
  const Tensor image = full({1, 1, 2, 2}, 1);
  RegisterOverhead("add", [=] { return add(one, one); });
  RegisterOverhead("add_into_out", [=, out = full({1}, 0)] {
    Tensor target = out;
    return add(one, one, &target);
  });
  RegisterOverhead("reshape", [=] { return reshape(matrix, {6, 4}); });
  RegisterOverhead("slice", [=] { return slice(matrix, {0}, {1}, {3}); });
  RegisterOverhead("strided_slice", [=] { return strided_slice(matrix, {0}, {3}, {0}, {-2}); });
  RegisterOverhead("transpose", [=] { return transpose(matrix, {1, 0}); });
  RegisterOverhead("empty", [] { return empty({1}); });
  RegisterOverhead("interpolate", [=] { return interpolate(image, {.scale_factor = {2}}); });

  RegisterOverhead("add_by_name", [=] {
    return run_op("elementwise_add", {{"X", one}, {"Y", one}});
  });
  const PreparedOp prepared("elementwise_add", {{"X", one.meta()}, {"Y", one.meta()}});
  RegisterOverhead("add_prepared",
                   [prepared, inputs = std::vector{one, one}, outputs = std::vector{full({1}, 0)}] {
                     prepared.Run(inputs, outputs);
                     return outputs.data();
                   });
}

}  // namespace pten::bench
