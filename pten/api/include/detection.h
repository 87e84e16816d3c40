// Operators on boxes. See elementwise.h for `out`.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "pten/api/include/tensor.h"
#include "pten/infermeta/detection_options.h"

namespace pten {
inline namespace API {

/// Cuts each box out of `x`, and pools it into a grid of bins, as in Mask R-CNN. `x` is
/// [N, C, H, W] and the result [R, C, height, width], or both have their channels last.
///
/// `boxes` is [R, 4], as (x1, y1, x2, y2), and `spatial_scale` turns those into pixels of `x`. The
/// first `boxes_num[0]` boxes lie in image 0, the next `boxes_num[1]` in image 1, and so on.
/// `output_size` is the height and the width, or one size for both. A bin takes `sampling_ratio`
/// bilinear samples along each side, or about one a pixel if that is not positive. With `aligned`,
/// the centre of pixel i is at i + 0.5. Without, it is at i, and a box is at least one pixel wide.
///
/// Samples outside the image count as 0, and a box that is not finite gives zeros.
PT_API Tensor roi_align(const Tensor& x, const Tensor& boxes, const Tensor& boxes_num,
                        const IntArray& output_size, double spatial_scale = 1.0,
                        int64_t sampling_ratio = -1, bool aligned = true,
                        DataLayout data_format = DataLayout::NCHW,
                        RoiAlignMode mode = RoiAlignMode::kAvg, Tensor* out = nullptr);

/// torchvision's MultiScaleRoIAlign: `roi_align` of each box, from the level of a feature pyramid
/// that suits its size. `features` go from fine to coarse, and differ only in height and width:
///
///   multiscale_roi_align(pyramid, boxes, boxes_num, 7, {.image_size = {800, 1216}});
///
/// A box's level is floor(canonical_level + log2(sqrt(area) / canonical_scale) + 1e-6), within
/// those of the first and the last features. The results are in the order of `boxes`.
PT_API Tensor multiscale_roi_align(const std::vector<Tensor>& features, const Tensor& boxes,
                                   const Tensor& boxes_num, const IntArray& output_size,
                                   const MultiscaleRoiAlignOptions& options, Tensor* out = nullptr);

/// Stretches each mask over its box in an image of zeros, as torchvision's Mask R-CNN does. `masks`
/// is [R, h, w] or [R, 1, h, w], and the result has `image_size` in place of the last two sizes.
/// `boxes` is [R, 4], as (x1, y1, x2, y2). Each mask first gets a border of `padding` zeros, and
/// its box grows to match.
///
/// With a `threshold`, the result is bool: whether each value is above it. A box that is inverted
/// or not finite covers nothing.
PT_API Tensor paste_masks(const Tensor& masks, const Tensor& boxes, const IntArray& image_size,
                          std::optional<double> threshold = std::nullopt, int padding = 1,
                          Tensor* out = nullptr);

}  // namespace API
}  // namespace pten
