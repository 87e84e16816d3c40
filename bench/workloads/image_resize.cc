// uint8 images, in the conventions of the imaging libraries.
#include <utility>

#include "bench/workload.h"

namespace pten::bench {
namespace {

using enum Convention;
using enum InterpolateMode;

const DDim kVga = {1, 480, 640, 3};
const DDim kFullHd = {1, 1080, 1920, 3};

// The image is NHWC in memory. With `permuted`, it is NCHW in shape, and so is the result.
Workload Resize(std::string name, const DDim& shape, InterpolateOptions options,
                bool permuted = false) {
  options.data_format = permuted ? DataLayout::NCHW : DataLayout::NHWC;
  const auto call = [=](const Tensors& in) {
    return interpolate(permuted ? transpose(in[0], {0, 3, 1, 2}) : in[0], options);
  };
  return {std::move(name), {{DataType::UINT8, shape}}, call};
}

const InterpolateOptions kTorchUp = {.size = {800, 1067}, .mode = kBilinear, .convention = kTorch};
const InterpolateOptions kTorchDown = {
    .size = {256, 455}, .mode = kBilinear, .antialias = true, .convention = kTorch};

const Family kResizeU8("resize_u8", {
                                        Resize("bilinear_up", kVga, kTorchUp),
                                        Resize("antialias_down", kFullHd, kTorchDown),
                                    });

const Family kImaging(
    "imaging",
    {
        Resize("opencv_linear_up", kVga,
               {.size = {800, 1067}, .mode = kBilinear, .convention = kOpenCV}),
        Resize("opencv_linear_down", kFullHd,
               {.size = {450, 800}, .mode = kBilinear, .convention = kOpenCV}),
        Resize("opencv_linear_third", kFullHd,
               {.size = {360, 640}, .mode = kBilinear, .convention = kOpenCV}),
        Resize("opencv_half", kFullHd, {.size = {540, 960}, .mode = kArea, .convention = kOpenCV}),
        Resize("opencv_area", kFullHd, {.size = {256, 455}, .mode = kArea, .convention = kOpenCV}),
        Resize("opencv_cubic_up", kVga,
               {.size = {800, 1067}, .mode = kBicubic, .convention = kOpenCV}),
        Resize("pillow_bicubic_down", kFullHd,
               {.size = {256, 455}, .mode = kBicubic, .convention = kPillow}),
        Resize("pillow_lanczos_up", kVga,
               {.size = {800, 1067}, .mode = kLanczos, .convention = kPillow}),
        Resize("torch_gray_down", {1, 1080, 1920, 1}, kTorchDown),
        Resize("torch_permuted_up", kVga, kTorchUp, /*permuted=*/true),
        Resize("torch_permuted_down", kFullHd, kTorchDown, /*permuted=*/true),
    });

}  // namespace
}  // namespace pten::bench
