// Operators that put the elements along an axis in order. See elementwise.h for `out`.
#pragma once

#include <tuple>

#include "pten/api/include/tensor.h"
#include "pten/core/int_array.h"

namespace pten {
inline namespace API {

/// The int64 indices that put `x` in order along `axis`. NaN is the largest value, and -0 equals 0.
/// Equal elements keep their order in both directions, whatever `stable` says.
PT_API Tensor argsort(const Tensor& x, int axis = -1, bool descending = false, bool stable = false,
                      Tensor* out = nullptr);

/// The elements of `x` in the order that `argsort` gives, bit for bit.
PT_API Tensor sort(const Tensor& x, int axis = -1, bool descending = false, bool stable = false,
                   Tensor* out = nullptr);

/// The `k` largest or smallest elements along `axis`, and their int64 indices. They are the first
/// `k` of `sort` and `argsort`, whatever `sorted` says, so the lower index wins a tie. `k` is a
/// number or a tensor of one, from 0 to the size of the axis.
///
///   const auto [scores, labels] = topk(logits, 5);
PT_API std::tuple<Tensor, Tensor> topk(const Tensor& x, const IntArray& k, int axis = -1,
                                       bool largest = true, bool sorted = true,
                                       Tensor* values = nullptr, Tensor* indices = nullptr);

}  // namespace API
}  // namespace pten
