// Operators that read a tensor at fractional positions. See elementwise.h for `out`.
#pragma once

#include "pten/api/include/tensor.h"
#include "pten/infermeta/sampling_options.h"

namespace pten {
inline namespace API {

/// Reads each image of `x` at the points of `grid`: [N, C, H, W] at [N, h, w, 2] gives
/// [N, C, h, w], and [N, C, D, H, W] at [N, d, h, w, 3] gives [N, C, d, h, w]. If `data_format`,
/// or by default the layout of `x`, is channels last, so are `x` and the result.
///
/// A point is (x, y) or (x, y, z), along W, H and D. -1 and 1 are the centres of the corner pixels
/// with `align_corners`, and else their outer edges. A point with a NaN coordinate gives 0.
/// `grid` has the dtype of `x`, or is float32 where `x` is a 16-bit float.
PT_API Tensor grid_sample(const Tensor& x, const Tensor& grid, GridMode mode = GridMode::kBilinear,
                          GridPadding padding_mode = GridPadding::kZeros, bool align_corners = true,
                          DataLayout data_format = DataLayout::UNDEFINED, Tensor* out = nullptr);

/// The `grid` with which `grid_sample` applies an affine map to each image. `theta` of shape
/// [N, 2, 3] and an `out_shape` of [N, C, H, W] give [N, H, W, 2], and [N, 3, 4] with
/// [N, C, D, H, W] gives [N, D, H, W, 3]. Only the spatial sizes of `out_shape` are read.
///
/// A point is theta[n] times (x, y, 1) or (x, y, z, 1), the centre of its pixel in [-1, 1]. Give
/// `grid_sample` the same `align_corners`.
PT_API Tensor affine_grid(const Tensor& theta, const IntArray& out_shape, bool align_corners = true,
                          Tensor* out = nullptr);

}  // namespace API
}  // namespace pten
