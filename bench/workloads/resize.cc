// Shapes from real models.
#include <utility>

#include "bench/workload.h"

namespace pten::bench {
namespace {

using enum DataType;

constexpr DataLayout kLast = DataLayout::NHWC;

Workload Resize(std::string name, const Input& input, const InterpolateOptions& options) {
  return {std::move(name), {input}, [=](const Tensors& in) { return interpolate(in[0], options); }};
}

// The input is NHWC in memory, and NCHW in shape.
Workload ResizePermuted(std::string name, const Input& input, const InterpolateOptions& options) {
  const auto call = [=](const Tensors& in) {
    return interpolate(transpose(in[0], {0, 3, 1, 2}), options);
  };
  return {std::move(name), {input}, call};
}

const Family kNearest(
    "nearest", {
                   Resize("2d_yolo_nchw", {FLOAT32, {1, 256, 40, 40}}, {.size = {80, 80}}),
                   Resize("2d_yolo_nhwc", {FLOAT32, {1, 40, 40, 256}},
                          {.size = {80, 80}, .data_format = kLast}),
                   Resize("2d_fpn_odd_nchw", {FLOAT32, {1, 256, 38, 57}}, {.size = {75, 113}}),
                   Resize("2d_fpn_odd_nhwc", {FLOAT32, {1, 38, 57, 256}},
                          {.size = {75, 113}, .data_format = kLast}),
                   Resize("2d_1x4_nchw", {FLOAT32, {4, 1, 80, 1600}}, {.size = {80, 6400}}),
                   Resize("2d_sd_f16_nchw", {FLOAT16, {2, 640, 32, 32}}, {.size = {64, 64}}),
                   Resize("3d_unet_ncdhw", {FLOAT32, {1, 128, 16, 32, 32}}, {.size = {32, 64, 64}}),
                   Resize("3d_unet_ndhwc", {FLOAT32, {1, 16, 32, 32, 128}},
                          {.size = {32, 64, 64}, .data_format = kLast}),
                   Resize("3d_1x2x2_ncdhw", {FLOAT32, {1, 128, 8, 20, 20}}, {.size = {8, 40, 40}}),
               });

const Family kImage(
    "image",
    {
        Resize("nearest_rgb", {UINT8, {1, 540, 960, 3}},
               {.size = {1080, 1920}, .data_format = kLast}),
        Resize("nearest_planar", {FLOAT32, {1, 3, 300, 400}}, {.size = {600, 800}}),
        ResizePermuted("nearest_permuted", {FLOAT32, {1, 300, 400, 3}}, {.size = {600, 800}}),
        ResizePermuted("nearest_permuted_down", {FLOAT32, {1, 300, 400, 3}}, {.size = {299, 320}}),
    });

}  // namespace
}  // namespace pten::bench
