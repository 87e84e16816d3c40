#include <utility>

#include "bench/workload.h"

namespace pten::bench {
namespace {

using enum DataType;

const Input kFeatures = {FLOAT32, {8, 64, 56, 56}};

Tensor Twice(const Tensors& in) { return in[0] + in[0]; }
Tensor Add(const Tensors& in) { return in[0] + in[1]; }

Workload Cast(std::string name, const Input& input, DataType dtype) {
  return {std::move(name), {input}, [=](const Tensors& in) { return cast(in[0], dtype); }};
}

const Family kElementwise("elementwise",
                          {
                              {"add", {kFeatures}, Twice},
                              {"add_bias", {kFeatures, {FLOAT32, {64, 1, 1}}}, Add},
                              {"add_rgb_mean", {{FLOAT32, {640, 640, 3}}, {FLOAT32, {3}}}, Add},
                              {"add_f16", {{FLOAT16, kFeatures.shape}}, Twice},
                              Cast("cast_u8_f32", {UINT8, {640, 640, 3}}, FLOAT32),
                              Cast("cast_f32_u8", kFeatures, UINT8),
                              Cast("cast_f32_f16", kFeatures, FLOAT16),
                              Cast("cast_f32_bf16", kFeatures, BFLOAT16),
                          });

}  // namespace
}  // namespace pten::bench
