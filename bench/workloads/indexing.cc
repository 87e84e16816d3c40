#include <algorithm>
#include <cmath>
#include <utility>

#include "bench/workload.h"

namespace pten::bench {
namespace {

using enum DataType;

// `count` random indices. The floor reads no more of x than the result holds.
Workload Gather(std::string name, DataType dtype, const DDim& shape, int axis, int64_t count) {
  const int64_t size = shape[axis];
  const auto index = [=](int64_t i) { return std::floor(static_cast<double>(size) * Noise(i)); };
  const auto picked = static_cast<size_t>(product(shape) / size * std::min(size, count));
  return {std::move(name),
          {{dtype, shape}, {INT64, {count}, index}},
          [=](const Tensors& in) { return gather(in[0], in[1], axis); },
          picked * SizeOf(dtype) + static_cast<size_t>(count) * sizeof(int64_t)};
}

const Family kGather("gather", {
                                   Gather("embedding", FLOAT32, {30'522, 768}, 0, 2048),
                                   Gather("last_axis", FLOAT32, {128, 4096}, 1, 16'384),
                                   Gather("last_axis_f16", FLOAT16, {67, 3001}, 1, 10'007),
                                   Gather("points", FLOAT32, {100'000, 3}, 0, 300'000),
                                   Gather("channels", FLOAT32, {8, 116, 28, 28}, 1, 116),
                                   Gather("lookup", INT32, {50'000}, 0, 1'000'000),
                               });

}  // namespace
}  // namespace pten::bench
