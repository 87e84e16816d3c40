// Operators whose result shares the memory of `x`. Axes may be negative, to count from the end.
#pragma once

#include "pten/api/include/tensor.h"

namespace pten {
inline namespace API {

/// The same elements in row-major order without gaps: a view if `x` has them so, else a copy.
PT_API Tensor contiguous(const Tensor& x);

/// The same elements in another shape: a view where the strides allow one, else a copy. One size
/// may be -1, which is inferred. A 0 copies the size of that axis of `x`, unless `x` is empty.
PT_API Tensor reshape(const Tensor& x, const IntArray& shape);

/// `x` broadcast to `shape`, without a copy: new leading axes and axes of size 1 repeat with stride
/// 0. A -1 keeps the size of that axis of `x`, and an empty `shape` keeps them all.
PT_API Tensor expand(const Tensor& x, const IntArray& shape);

/// Axis `i` of the result is axis `perm[i]` of `x`.
PT_API Tensor transpose(const Tensor& x, const IntArray& perm);

/// NumPy's `starts[i]:ends[i]` on each of `axes`: negative bounds count from the end, and all are
/// clamped. The axes in `decrease_axis` must come out with length 1, and are dropped.
PT_API Tensor slice(const Tensor& x, const IntArray& axes, const IntArray& starts,
                    const IntArray& ends, const IntArray& decrease_axis = {});

/// As `slice`, for `starts[i]:ends[i]:strides[i]`. To flip an axis, go from -1 to INT64_MIN by -1.
PT_API Tensor strided_slice(const Tensor& x, const IntArray& axes, const IntArray& starts,
                            const IntArray& ends, const IntArray& strides,
                            const IntArray& decrease_axis = {});

}  // namespace API
}  // namespace pten
