// Questions about each element, whose answers are bools. `equal` and `logical_and` are in
// elementwise.h.
#pragma once

#include "pten/api/include/tensor.h"

namespace pten {
inline namespace API {

/// Whether `x < y`, broadcast and promoted as in `add`. It is false beside a NaN.
PT_API Tensor less_than(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// Whether `x <= y`, broadcast and promoted as in `add`. It is false beside a NaN.
PT_API Tensor less_equal(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// Whether `x > y`, broadcast and promoted as in `add`. It is false beside a NaN.
PT_API Tensor greater_than(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// Whether `x >= y`, broadcast and promoted as in `add`. It is false beside a NaN.
PT_API Tensor greater_equal(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// Whether `x` or `y` is non-zero. They broadcast and promote as in `logical_and`.
PT_API Tensor logical_or(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// Whether just one of `x` and `y` is non-zero. They broadcast and promote as in `logical_and`.
PT_API Tensor logical_xor(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// Whether `x` is NaN. A complex number is if either part is.
PT_API Tensor isnan(const Tensor& x, Tensor* out = nullptr);

/// Whether `x` is infinite. A complex number is if either part is.
PT_API Tensor isinf(const Tensor& x, Tensor* out = nullptr);

/// Whether `x` is neither infinite nor NaN, in both parts if it is complex.
PT_API Tensor isfinite(const Tensor& x, Tensor* out = nullptr);

}  // namespace API
}  // namespace pten
