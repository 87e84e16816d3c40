// Shapes from real models.
#include <utility>

#include "bench/workload.h"

namespace pten::bench {
namespace {

using enum DataType;
using enum InterpolateMode;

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

const Family kNearestFamily(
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

const Family kLinearFamily(
    "linear",
    {
        Resize("deeplab_nchw", {FLOAT32, {1, 21, 65, 65}}, {.size = {520, 520}, .mode = kBilinear}),
        Resize("unet_nchw", {FLOAT32, {1, 128, 64, 64}},
               {.size = {128, 128}, .mode = kBilinear, .align_corners = true}),
        Resize(
            "decoder_nhwc", {FLOAT32, {1, 33, 33, 256}},
            {.size = {129, 129}, .mode = kBilinear, .align_corners = true, .data_format = kLast}),
        Resize("segformer_bf16_nhwc", {BFLOAT16, {1, 32, 32, 256}},
               {.size = {128, 128}, .mode = kBilinear, .data_format = kLast}),
        Resize("3d_ncdhw", {FLOAT32, {1, 32, 16, 32, 32}},
               {.size = {32, 64, 64}, .mode = kTrilinear}),
        Resize("3d_ndhwc", {FLOAT32, {1, 16, 32, 32, 32}},
               {.size = {32, 64, 64}, .mode = kTrilinear, .data_format = kLast}),
    });

const Family kCubicFamily("cubic",
                          {
                              Resize("posembed_nhwc", {FLOAT32, {1, 37, 37, 768}},
                                     {.size = {64, 64}, .mode = kBicubic, .data_format = kLast}),
                              Resize("sr_nchw", {FLOAT32, {1, 3, 180, 320}},
                                     {.size = {720, 1280}, .mode = kBicubic}),
                          });

// The neighbours of those: small planes, few channels, shrinking, and one long axis.
const Family kFilter(
    "filter",
    {
        Resize("small_planes", {FLOAT32, {1, 2048, 7, 7}}, {.size = {14, 14}, .mode = kBilinear}),
        Resize("planar", {FLOAT32, {1, 3, 300, 400}}, {.size = {600, 800}, .mode = kBilinear}),
        ResizePermuted("permuted", {FLOAT32, {1, 300, 400, 3}},
                       {.size = {600, 800}, .mode = kBilinear}),
        Resize("rgb", {FLOAT32, {1, 300, 400, 3}},
               {.size = {600, 800}, .mode = kBilinear, .data_format = kLast}),
        Resize("down", {FLOAT32, {1, 3, 1080, 1920}}, {.size = {256, 455}, .mode = kBilinear}),
        Resize("antialias_down", {FLOAT32, {1, 3, 1080, 1920}},
               {.size = {256, 455}, .mode = kBilinear, .antialias = true}),
        Resize("area", {FLOAT32, {1, 256, 56, 56}}, {.size = {7, 7}, .mode = kArea}),
        Resize("mono", {FLOAT32, {1, 1, 160'000}}, {.size = {441'000}, .mode = kLinear}),
        Resize("audio", {FLOAT32, {1, 80, 4000}}, {.size = {16000}, .mode = kLinear}),
        {"upsampling_weighted",
         {{FLOAT32, {1, 128, 64, 64}}, {FLOAT32, {128, 1, 4, 4}}},
         [](const Tensors& in) { return upsampling(in, {2}, kBilinear); }},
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
