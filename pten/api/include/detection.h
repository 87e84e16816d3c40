// Operators on boxes. See elementwise.h for `out`.
#pragma once

#include <cstdint>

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

}  // namespace API
}  // namespace pten
