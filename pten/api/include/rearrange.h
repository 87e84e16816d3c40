// Operators that copy elements into a new arrangement. They take every dtype, and keep the bits.
#pragma once

#include <vector>

#include "pten/api/include/tensor.h"
#include "pten/infermeta/pad_options.h"

namespace pten {
inline namespace API {

/// The tensors of `x` end to end along `axis`. They have one dtype, and the same other sizes.
PT_API Tensor concat(const std::vector<Tensor>& x, const IntArray& axis = 0, Tensor* out = nullptr);

/// The tensors of `x` along a new axis, which is `axis` of the result. They have one dtype and
/// shape.
PT_API Tensor stack(const std::vector<Tensor>& x, int axis = 0, Tensor* out = nullptr);

/// A copy of `x` with each of the axes in `axis` reversed.
PT_API Tensor flip(const Tensor& x, const IntArray& axis, Tensor* out = nullptr);

/// `x` with a margin on each side of some axes. `pad` holds pairs of widths, before and after, and
/// a negative width crops. Their number says which axes they are for:
///
/// - one for each axis: from the first axis on, or from the last back without `pad_from_left_axis`;
/// - one for each but two: the spatial axes of `data_format`, from the last back, so an image takes
///   [left, right, top, bottom];
/// - any other number: from the last axis back.
PT_API Tensor pad(const Tensor& x, const IntArray& pad, PadMode mode = PadMode::kConstant,
                  const Scalar& value = 0.0, DataLayout data_format = DataLayout::UNDEFINED,
                  bool pad_from_left_axis = true, Tensor* out = nullptr);

}  // namespace API
}  // namespace pten
