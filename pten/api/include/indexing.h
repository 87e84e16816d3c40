// Operators that pick or replace elements, by indices or by a mask in a tensor. See elementwise.h
// for `out`.
#pragma once

#include "pten/api/include/tensor.h"
#include "pten/core/int_array.h"
#include "pten/core/scalar.h"
#include "pten/infermeta/indexing_options.h"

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

/// The slices of `x` at `index` along `axis`. It is `gather`, for an index of shape [K] or [K, 1].
PT_API Tensor index_select(const Tensor& x, const Tensor& index, int axis = 0,
                           Tensor* out = nullptr);

/// One element of `arr` for each of `indices`, which has its rank, and gives the position along
/// `axis`: for axis 1, `out[i, j] = arr[i, indices[i, j]]`. On the other axes the two broadcast.
/// Without `broadcast`, `indices` may be shorter there, and the result has its shape. Indices are
/// checked as in `gather`.
PT_API Tensor take_along_axis(const Tensor& arr, const Tensor& indices, int axis,
                              bool broadcast = true, Tensor* out = nullptr);

/// A copy of `arr` with `values` put where `take_along_axis` would read: for axis 1,
/// `out[i, indices[i, j]] = values[i, j]`. Those for one element arrive in the order of their
/// indices, and `reduce` combines them, with the element itself if `include_self`.
///
/// `indices` broadcasts to `arr` on the other axes, and `values` to that. Without `broadcast`,
/// `indices` may be shorter than either. `values` has the dtype of `arr`, or is a number. With
/// `arr` as `out`, it updates in place.
PT_API Tensor put_along_axis(const Tensor& arr, const Tensor& indices, const Tensor& values,
                             int axis, PutReduce reduce = PutReduce::kAssign,
                             bool include_self = true, bool broadcast = true,
                             Tensor* out = nullptr);

/// A copy of `x` in which row `index[k]` is `updates[k]`. Of several for one row, the last wins, or
/// without `overwrite` the row becomes their sum. `index` is as in `gather`. With `x` as `out`,
/// it updates in place.
PT_API Tensor scatter(const Tensor& x, const Tensor& index, const Tensor& updates,
                      bool overwrite = true, Tensor* out = nullptr);

/// The indices of the elements of `x` that are not zero, in row-major order: int64 [count, rank].
/// NaN is not zero.
PT_API Tensor nonzero(const Tensor& x);

/// The elements of `x` at which the bool `mask` is true, in row-major order, as a 1-D tensor. The
/// two broadcast as in NumPy.
PT_API Tensor masked_select(const Tensor& x, const Tensor& mask);

/// The slices of `x` along `axis` at which the bool `mask` is true: NumPy's `x[mask]`, for axis 0.
/// `mask` is 1-D, and as long as the axis.
PT_API Tensor compress(const Tensor& x, const Tensor& mask, int axis = 0);

}  // namespace API

/// `put_along_axis` of one number, which must be in the range of an integer dtype.
PT_API Tensor put_along_axis(const Tensor& arr, const Tensor& indices, const Scalar& value,
                             int axis, PutReduce reduce = PutReduce::kAssign,
                             bool include_self = true, bool broadcast = true,
                             Tensor* out = nullptr);

}  // namespace pten
