#include <utility>

#include "bench/workload.h"

namespace pten::bench {
namespace {

using enum DataType;
using DataLayout::NCHW, DataLayout::NHWC;

Workload GroupNorm(std::string name, DataType dtype, const DDim& shape, DataLayout layout,
                   int groups = 32) {
  const Input parameter = {dtype, {shape.at(layout == NHWC ? -1 : 1)}};
  return {std::move(name), {{dtype, shape}, parameter, parameter}, [=](const Tensors& in) {
            return group_norm(in[0], groups, 1e-5, in[1], in[2], layout);
          }};
}

Tensor Permuted(const Tensors& in) { return group_norm(transpose(in[0], {0, 3, 1, 2}), 32); }

const Family kGroupNorm("group_norm",
                        {
                            GroupNorm("unet_nchw", FLOAT32, {2, 320, 64, 64}, NCHW),
                            GroupNorm("unet_nhwc", FLOAT32, {2, 64, 64, 320}, NHWC),
                            GroupNorm("unet_bf16_nchw", BFLOAT16, {2, 1280, 16, 16}, NCHW),
                            GroupNorm("unet_f16_nhwc", FLOAT16, {2, 16, 16, 1280}, NHWC),
                            GroupNorm("resnet_7x7_nchw", FLOAT32, {8, 2048, 7, 7}, NCHW),
                            GroupNorm("odd_nhwc", FLOAT32, {3, 75, 101, 36}, NHWC, 6),
                            GroupNorm("one_group", FLOAT32, {1, 64, 32'000}, NCHW, 1),
                            {"permuted", {{FLOAT32, {2, 64, 64, 320}}}, Permuted},
                        });

}  // namespace
}  // namespace pten::bench
