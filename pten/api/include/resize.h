// Operators that change the spatial size of a tensor. See elementwise.h for `out`.
#pragma once

#include <vector>

#include "pten/api/include/tensor.h"
#include "pten/infermeta/resize_options.h"

namespace pten {
inline namespace API {

/// Resizes the 1, 2 or 3 spatial axes of `x`, which is [N, C, ...] or [N, ..., C]:
///
///   interpolate(x, {.scale_factor = {2}});
///   interpolate(x, {.size = {480, 640}, .mode = InterpolateMode::kBilinear});
///
/// The modes are nearest, nearest-exact, linear, bilinear, trilinear, cubic, bicubic, area, box and
/// lanczos. `convention` says whose answers to give: paddle, torch, opencv, pillow, exact or onnx.
/// The options after it are those of ONNX's Resize, and override the convention.
PT_API Tensor interpolate(const Tensor& x, const InterpolateOptions& options,
                          Tensor* out = nullptr);

/// MXNet's UpSampling, on [N, C, H, W] inputs. The first input grows by `scale`, which is {both},
/// {height, width}, or four entries whose last two count. The others grow by whole factors to the
/// same size, and then all are concatenated along the channels, or summed.
///
/// With `sample_type` bilinear, `inputs` is the data and optionally a [C, 1, k, k] weight, where k
/// is 2 * scale - scale % 2. The result is their depthwise transposed convolution. The default
/// weight interpolates linearly, and fades towards zero at the borders.
PT_API Tensor upsampling(const std::vector<Tensor>& inputs, const IntArray& scale,
                         InterpolateMode sample_type = InterpolateMode::kNearest,
                         MultiInputMode multi_input_mode = MultiInputMode::kConcat,
                         Tensor* out = nullptr);

}  // namespace API
}  // namespace pten
