// Operators that turn decoded images into a model's input. See elementwise.h for `out`.
#pragma once

#include <tuple>

#include "pten/api/include/tensor.h"
#include "pten/infermeta/preprocessing_options.h"

namespace pten {
inline namespace API {

/// Turns uint8 or float images, [H, W], [H, W, C] or [N, H, W, C], into [N, C, H, W] planes of
/// `(x * scale - mean) / std`:
///
///   normalize(image, {.mean = {0.485, 0.456, 0.406}, .std = {0.229, 0.224, 0.225}});
///
/// A float32 result has the bits of torchvision's ToTensor and Normalize. `x` may be any view, such
/// as a crop, padded rows or three channels of four, and is not copied first.
PT_API Tensor normalize(const Tensor& x, const NormalizeOptions& options = {},
                        Tensor* out = nullptr);

/// Resizes images to fit in `size` with their aspect ratio kept, pads them to it, and then does
/// what `normalize` does. `size` is the height and the width, or one size for both. The pixels are
/// those of `cv2.resize` with INTER_LINEAR, and the sizes and the padding are YOLO's:
///
///   auto [input, box_scale, box_offset] = letterbox(frame, 640, {.swap_rb = true});
///
/// It returns the [N, C, height, width] images, the factor by which they were resized, and the
/// padding as (left, top, left, top). The last two are float32 and on the device of `x`, so that
/// `(boxes - box_offset) / box_scale` takes (x1, y1, x2, y2) boxes back to the pixels of `x`.
PT_API std::tuple<Tensor, Tensor, Tensor> letterbox(const Tensor& x, const IntArray& size,
                                                    const LetterboxOptions& options = {},
                                                    Tensor* out = nullptr,
                                                    Tensor* box_scale = nullptr,
                                                    Tensor* box_offset = nullptr);

}  // namespace API
}  // namespace pten
