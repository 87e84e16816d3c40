// Operators that work on each element alone.
//
// Like every operator that computes its result, they take an optional `out` to write into and
// return. It must have the result's shape and dtype, be writable, and not partly overlap an input;
// it may be strided, or the very same elements as an input. An undefined `*out` is set to a new
// tensor.
#pragma once

#include "pten/api/include/tensor.h"

namespace pten {
inline namespace API {

/// `x + y`, broadcast as in NumPy. Integers wrap, and bools give their logical or. Two float or
/// complex dtypes promote to the wider; others must be equal, unless one operand is 0-D.
PT_API Tensor add(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// `x - y`, broadcast and promoted as in `add`. Integers wrap, and bools are refused.
PT_API Tensor subtract(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// `x * y`, broadcast and promoted as in `add`. Integers wrap, and bools give their logical and.
PT_API Tensor multiply(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// `x / y`, broadcast and promoted as in `add`. Integers and bools are divided as float32.
PT_API Tensor divide(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// Whether `x == y`, broadcast and promoted as in `add`. NaN equals nothing, and -0 equals 0.
PT_API Tensor equal(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// Whether `x != y`: the opposite of `equal`.
PT_API Tensor not_equal(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// A copy of `x`.
PT_API Tensor assign(const Tensor& x, Tensor* out = nullptr);

/// A copy of `x` in another dtype. Integers wrap, and floats round to nearest, the 16-bit ones
/// through float32. A float becomes an integer by truncation: it saturates at the limits of 32 or
/// 64 bits, NaN gives 0, and the 8- and 16-bit types wrap the int32. A complex number gives its
/// real part, and any non-zero is true.
PT_API Tensor cast(const Tensor& x, DataType dtype, Tensor* out = nullptr);

/// The greatest whole number that is not above `x`, in the same dtype. Integers are unchanged.
PT_API Tensor floor(const Tensor& x, Tensor* out = nullptr);

/// `x * x`. Integers wrap.
PT_API Tensor square(const Tensor& x, Tensor* out = nullptr);

/// Whether `x` and `y` are both non-zero, as NaN is. They broadcast as in NumPy. Their dtypes must
/// be equal, unless both are floats or one is complex.
PT_API Tensor logical_and(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// Whether `x` is zero.
PT_API Tensor logical_not(const Tensor& x, Tensor* out = nullptr);

/// `x` where the bool `condition` is true, and else `y`, bit for bit. All three broadcast as in
/// NumPy. Two float or complex dtypes promote to the wider, even if one is 0-D.
PT_API Tensor where(const Tensor& condition, const Tensor& x, const Tensor& y,
                    Tensor* out = nullptr);

}  // namespace API
}  // namespace pten
