// Shapes from real models. The "nearest" family is the one that the speed target is stated on.
#include <cstdint>
#include <utility>

#include "bench/workload.h"

namespace pten::bench {
namespace {

using enum DataType;
constexpr DataLayout kChannelsLast = DataLayout::NHWC;

Workload Nearest(std::string family, std::string name, const MetaTensor& input, IntArray size) {
  const InterpolateOptions options = {.size = std::move(size), .data_format = input.layout()};
  return {std::move(family), std::move(name), input,
          [options](const Tensor& x) { return interpolate(x, options); }};
}

Tensor Flipped(const Tensor& x, int axis) {
  return strided_slice(x, {axis}, {-1}, {INT64_MIN}, {-1});
}

}  // namespace

std::vector<Workload> Workloads() {
  const MetaTensor photo(UINT8, {1, 1080, 1920, 3});
  const MetaTensor features(FLOAT32, {8, 64, 56, 56});
  const Tensor bias = full({64, 1, 1}, 1);
  const Tensor mean = full({3}, 1);
  return {
      Nearest("nearest", "2d_yolo_nchw", {FLOAT32, {1, 256, 40, 40}}, {80, 80}),
      Nearest("nearest", "2d_yolo_nhwc", {FLOAT32, {1, 40, 40, 256}, kChannelsLast}, {80, 80}),
      Nearest("nearest", "2d_fpn_odd_nchw", {FLOAT32, {1, 256, 38, 57}}, {75, 113}),
      Nearest("nearest", "2d_fpn_odd_nhwc", {FLOAT32, {1, 38, 57, 256}, kChannelsLast}, {75, 113}),
      Nearest("nearest", "2d_1x4_nchw", {FLOAT32, {4, 1, 80, 1600}}, {80, 6400}),
      Nearest("nearest", "2d_sd_f16_nchw", {FLOAT16, {2, 640, 32, 32}}, {64, 64}),
      Nearest("nearest", "3d_unet_ncdhw", {FLOAT32, {1, 128, 16, 32, 32}}, {32, 64, 64}),
      Nearest("nearest", "3d_unet_ndhwc", {FLOAT32, {1, 16, 32, 32, 128}, kChannelsLast},
              {32, 64, 64}),
      Nearest("nearest", "3d_1x2x2_ncdhw", {FLOAT32, {1, 128, 8, 20, 20}}, {8, 40, 40}),

      Nearest("image", "nearest_rgb", {UINT8, {1, 540, 960, 3}, kChannelsLast}, {1080, 1920}),
      Nearest("image", "nearest_planar", {FLOAT32, {1, 3, 300, 400}}, {600, 800}),
      {"image",
       "nearest_permuted",
       {FLOAT32, {1, 300, 400, 3}},
       [](const Tensor& x) {
         return interpolate(x.transpose({0, 3, 1, 2}), {.size = {600, 800}});
       }},
      {"image",
       "nearest_permuted_down",
       {FLOAT32, {1, 300, 400, 3}},
       [](const Tensor& x) {
         return interpolate(x.transpose({0, 3, 1, 2}), {.size = {299, 320}});
       }},
      {"image", "flip_rgb", photo, [](const Tensor& x) { return contiguous(Flipped(x, 2)); }},
      {"image", "rgb_to_bgr", photo, [](const Tensor& x) { return contiguous(Flipped(x, 3)); }},
      {"image", "hwc_to_chw", photo,
       [](const Tensor& x) {
         return contiguous(x.transpose({0, 3, 1, 2}));
       }},
      {"image",
       "chw_to_hwc",
       {UINT8, {1, 3, 1080, 1920}},
       [](const Tensor& x) {
         return contiguous(x.transpose({0, 2, 3, 1}));
       }},

      {"elementwise", "add", features, [](const Tensor& x) { return x + x; }},
      {"elementwise", "add_bias", features, [bias](const Tensor& x) { return x + bias; }},
      {"elementwise",
       "add_rgb_mean",
       {FLOAT32, {640, 640, 3}},
       [mean](const Tensor& x) { return x + mean; }},
      {"elementwise", "add_f16", {FLOAT16, features.dims()}, [](const Tensor& x) { return x + x; }},
      {"elementwise",
       "cast_u8_f32",
       {UINT8, {640, 640, 3}},
       [](const Tensor& x) { return cast(x, FLOAT32); }},
      {"elementwise", "cast_f32_u8", features, [](const Tensor& x) { return cast(x, UINT8); }},
      {"elementwise", "cast_f32_f16", features, [](const Tensor& x) { return cast(x, FLOAT16); }},
      {"elementwise", "cast_f32_bf16", features, [](const Tensor& x) { return cast(x, BFLOAT16); }},

      {"copy", "assign", features, [](const Tensor& x) { return assign(x); }},
      {"copy", "flip", features, [](const Tensor& x) { return contiguous(Flipped(x, 3)); }},
      {"copy", "nchw_to_nhwc", features,
       [](const Tensor& x) {
         return contiguous(x.transpose({0, 2, 3, 1}));
       }},
      {"copy",
       "transpose",
       {FLOAT32, {1024, 1024}},
       [](const Tensor& x) {
         return contiguous(x.transpose({1, 0}));
       }},
      {"copy",
       "full",
       {FLOAT32, {0}},
       [](const Tensor&) {
         return full({32, 256, 256}, 1.5);
       }},
  };
}

}  // namespace pten::bench
