// Writing into a part of a tensor.
#pragma once

#include "pten/api/include/tensor.h"

namespace pten {
inline namespace API {

/// Python's `target[...] = value`. It overwrites the elements of `target`, which is usually a view:
///
///   set_value(select(boxes, 1, 0), x0);
///   set_value(slice(mask, {0}, {2}, {5}), 1);
///
/// A tensor is broadcast, cast, and copied from any device. It may overlap `target`, and may have
/// extra leading axes of size 1. A number must be in the range of an integer dtype.
PT_API void set_value(const Tensor& target, const Tensor& value);
PT_API void set_value(const Tensor& target, const Scalar& value);

/// A copy of `x` with `value`, broadcast and cast, in the part that `strided_slice` would give for
/// these arguments. For the broadcast, that part gains an axis of size 1 before each of the
/// `none_axes` of `x`. With `x` as `out`, only the part is written.
PT_API Tensor slice_scatter(const Tensor& x, const Tensor& value, const IntArray& axes,
                            const IntArray& starts, const IntArray& ends, const IntArray& strides,
                            const IntArray& decrease_axis = {}, const IntArray& none_axes = {},
                            Tensor* out = nullptr);

}  // namespace API
}  // namespace pten
