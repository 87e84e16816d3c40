// Operators that pick elements by indices in a tensor. See elementwise.h for `out`.
#pragma once

#include "pten/api/include/tensor.h"
#include "pten/core/int_array.h"

namespace pten {
inline namespace API {

/// The slices of `x` at `index` along `axis`, as in `numpy.take`. `index` is int32 or int64, with
/// shape [K] or [K, 1], which gives the axis size K, or is 0-D, which removes the axis. `axis` is a
/// number or a tensor of one.
///
/// Negative indices count from the end. One that is out of range is an error, and then nothing has
/// been written.
PT_API Tensor gather(const Tensor& x, const Tensor& index, const IntArray& axis = 0,
                     Tensor* out = nullptr);

}  // namespace API
}  // namespace pten
