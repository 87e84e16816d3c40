#include <cstdint>
#include <utility>

#include "bench/workload.h"

namespace pten::bench {
namespace {

using enum DataType;

const Input kFeatures = {FLOAT32, {8, 64, 56, 56}};

Tensor Twice(const Tensors& in) { return in[0] + in[0]; }
Tensor Divide(const Tensors& in) { return in[0] / in[1]; }
Tensor Equal(const Tensors& in) { return equal(in[0], in[1]); }
Tensor Add(const Tensors& in) { return in[0] + in[1]; }

Tensor Floor(const Tensors& in) { return floor(in[0]); }
Tensor Square(const Tensors& in) { return square(in[0]); }
Tensor And(const Tensors& in) { return logical_and(in[0], in[1]); }
Tensor Not(const Tensors& in) { return logical_not(in[0]); }
Tensor Where(const Tensors& in) { return where(in[0], in[1], in[2]); }

Input Mask(const DDim& shape) {
  return {BOOL, shape, [](int64_t i) { return Noise(i) < 0.5 ? 0 : 1; }};
}

Workload Cast(std::string name, const Input& input, DataType dtype) {
  return {std::move(name), {input}, [=](const Tensors& in) { return cast(in[0], dtype); }};
}

const Family kElementwise(
    "elementwise",
    {
        {"add", {kFeatures}, Twice},
        {"divide", {kFeatures, kFeatures}, Divide},
        {"equal", {kFeatures, kFeatures}, Equal},
        {"add_bias", {kFeatures, {FLOAT32, {64, 1, 1}}}, Add},
        {"add_rgb_mean", {{FLOAT32, {640, 640, 3}}, {FLOAT32, {3}}}, Add},
        {"add_f16", {{FLOAT16, kFeatures.shape}}, Twice},
        {"add_short_rows", {{FLOAT32, {100'000, 2, 4}}, {FLOAT32, {100'000, 1, 4}}}, Add},
        {"floor", {{FLOAT32, {1, 256, 56, 56}}}, Floor},
        {"square", {{FLOAT32, {512, 4096}}}, Square},
        {"square_bf16", {{BFLOAT16, {512, 4096}}}, Square},
        {"logical_and", {Mask({1, 1, 1024, 1024}), Mask({4, 1, 1, 1024})}, And},
        {"logical_not", {Mask({4, 1, 1024, 1024})}, Not},
        {"where_mask",
         {Mask({1, 1, 512, 512}), {FLOAT32, {1, 12, 512, 512}}, {FLOAT32, {}}},
         Where},
        {"where_f16", {Mask({4, 1, 1, 509}), {FLOAT16, {4, 3, 509, 509}}, {FLOAT16, {}}}, Where},
        Cast("cast_u8_f32", {UINT8, {640, 640, 3}}, FLOAT32),
        Cast("cast_f32_u8", kFeatures, UINT8),
        Cast("cast_f32_f16", kFeatures, FLOAT16),
        Cast("cast_f32_bf16", kFeatures, BFLOAT16),
    });

}  // namespace
}  // namespace pten::bench
