#include <cstdint>
#include <utility>

#include "bench/workload.h"

namespace pten::bench {
namespace {

using enum DataType;

const Input kPhoto = {UINT8, {1, 1080, 1920, 3}};
const Input kFeatures = {FLOAT32, {8, 64, 56, 56}};

Workload Flip(std::string name, const Input& input, int axis) {
  const auto call = [=](const Tensors& in) {
    return contiguous(strided_slice(in[0], {axis}, {-1}, {INT64_MIN}, {-1}));
  };
  return {std::move(name), {input}, call};
}

Workload Permute(std::string name, const Input& input, const IntArray& perm) {
  const auto call = [=](const Tensors& in) { return contiguous(transpose(in[0], perm)); };
  return {std::move(name), {input}, call};
}

Tensor Assign(const Tensors& in) { return assign(in[0]); }
Tensor Full(const Tensors& /*in*/) { return full({32, 256, 256}, 1.5); }

const Family kImage("image", {
                                 Flip("flip_rgb", kPhoto, 2),
                                 Flip("rgb_to_bgr", kPhoto, 3),
                                 Permute("hwc_to_chw", kPhoto, {0, 3, 1, 2}),
                                 Permute("chw_to_hwc", {UINT8, {1, 3, 1080, 1920}}, {0, 2, 3, 1}),
                             });

const Family kCopy("copy", {
                               {"assign", {kFeatures}, Assign},
                               Flip("flip", kFeatures, 3),
                               Permute("nchw_to_nhwc", kFeatures, {0, 2, 3, 1}),
                               Permute("transpose", {FLOAT32, {1024, 1024}}, {1, 0}),
                               {"full", {}, Full},
                           });

}  // namespace
}  // namespace pten::bench
