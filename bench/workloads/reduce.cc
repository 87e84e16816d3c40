#include <utility>

#include "bench/workload.h"

namespace pten::bench {
namespace {

using enum DataType;

Workload Sum(std::string name, const Input& input, const IntArray& axis) {
  return {std::move(name), {input}, [=](const Tensors& in) { return sum(in[0], axis); }};
}

Workload AddN(std::string name, size_t count, const Input& input) {
  return {std::move(name), std::vector(count, input), [](const Tensors& in) { return add_n(in); }};
}

const Family kReduceSum("reduce_sum", {
                                          Sum("all", {FLOAT32, {4096, 1024}}, {}),
                                          Sum("inner", {FLOAT32, {12, 512, 512}}, {2}),
                                          Sum("outer", {FLOAT32, {4096, 768}}, {0}),
                                          Sum("middle", {FLOAT32, {16, 197, 768}}, {1}),
                                          Sum("tiny_inner", {FLOAT32, {512, 1024, 3}}, {2}),
                                      });

const Family kOtherSums("other_sums",
                        {
                            Sum("centroids", {FLOAT32, {512, 1024, 3}}, {1}),
                            Sum("global_pool", {FLOAT32, {32, 2048, 7, 7}}, {2, 3}),
                            Sum("per_channel", {FLOAT32, {16, 256, 28, 28}}, {0, 2, 3}),
                            Sum("outer_bf16", {BFLOAT16, {4096, 768}}, {0}),
                            Sum("count_mask", {BOOL, {4096, 1024}}, {}),
                        });

const Family kAddN("add_n", {
                                AddN("4", 4, {FLOAT32, {4, 48, 96, 72}}),
                                AddN("8", 8, {FLOAT32, {3072, 768}}),
                            });

}  // namespace
}  // namespace pten::bench
