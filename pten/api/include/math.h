// Functions of each element. As in elementwise.h, `out` may be the very same elements as an input.
#pragma once

#include <optional>

#include "pten/api/include/tensor.h"

namespace pten {
inline namespace API {

/// `x / y`, rounded down as Python's `//` does, broadcast and promoted as in `where`. An integer
/// that is divided by 0 gives 0.
PT_API Tensor floor_divide(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// What `floor_divide` leaves over, with the sign of `y`, as Python's `%` gives. By 0 it is 0 for
/// integers, and NaN for floats.
PT_API Tensor remainder(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// `x` to the power `y`, broadcast and promoted as in `add`. Floats have the special cases of C's
/// `pow`. Integers wrap, and their negative powers are truncated.
PT_API Tensor pow(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// The greater of `x` and `y`, broadcast and promoted as in `where`. A NaN wins, and 0 is above -0.
PT_API Tensor maximum(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// The lesser of `x` and `y`, broadcast and promoted as in `where`. A NaN wins, and -0 is below 0.
PT_API Tensor minimum(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

/// `x * scale + bias`, or without `bias_after_scale`, `(x + bias) * scale`. The result has the
/// dtype of `x`, so for integers both numbers are truncated, and the result wraps.
PT_API Tensor scale(const Tensor& x, const Scalar& scale = 1.0, const Scalar& bias = 0.0,
                    bool bias_after_scale = true, Tensor* out = nullptr);

/// `x`, raised to `min` and lowered to `max`, either of which may be left out. NaN stays NaN.
/// Integers with a bound that is a float give float32.
PT_API Tensor clip(const Tensor& x, const std::optional<Scalar>& min = std::nullopt,
                   const std::optional<Scalar>& max = std::nullopt, Tensor* out = nullptr);

/// `-x`, which also flips the sign of a zero. Integers wrap.
PT_API Tensor neg(const Tensor& x, Tensor* out = nullptr);

/// The magnitude of `x`, which is real for a complex number. The lowest integer stays as it is.
PT_API Tensor abs(const Tensor& x, Tensor* out = nullptr);

/// -1, 0 or 1, in the dtype of `x`. NaN stays NaN.
PT_API Tensor sign(const Tensor& x, Tensor* out = nullptr);

/// `x` where it is positive or NaN, and else 0.
PT_API Tensor relu(const Tensor& x, Tensor* out = nullptr);

/// The complex conjugate of `x`, which for a real number is itself.
PT_API Tensor conj(const Tensor& x, Tensor* out = nullptr);

/// The least whole number that is not below `x`, in the same dtype. Integers are unchanged.
PT_API Tensor ceil(const Tensor& x, Tensor* out = nullptr);

/// The nearest multiple of `10^-decimals`, with ties to even. Integers are unchanged.
PT_API Tensor round(const Tensor& x, int decimals = 0, Tensor* out = nullptr);

/// The square root of `x`. Integers and bools give float32.
PT_API Tensor sqrt(const Tensor& x, Tensor* out = nullptr);

/// `1 / sqrt(x)`. Integers and bools give float32.
PT_API Tensor rsqrt(const Tensor& x, Tensor* out = nullptr);

/// e to the power `x`. Integers and bools give float32.
PT_API Tensor exp(const Tensor& x, Tensor* out = nullptr);

/// The natural logarithm of `x`. Integers and bools give float32.
PT_API Tensor log(const Tensor& x, Tensor* out = nullptr);

/// The binary logarithm of `x`, which is exact for powers of 2. Integers and bools give float32.
PT_API Tensor log2(const Tensor& x, Tensor* out = nullptr);

/// The sine of `x`, in radians, however large. Integers and bools give float32.
PT_API Tensor sin(const Tensor& x, Tensor* out = nullptr);

/// The cosine of `x`, in radians, however large. Integers and bools give float32.
PT_API Tensor cos(const Tensor& x, Tensor* out = nullptr);

/// The hyperbolic tangent of `x`. Integers and bools give float32.
PT_API Tensor tanh(const Tensor& x, Tensor* out = nullptr);

/// `1 / (1 + exp(-x))`. Integers and bools give float32.
PT_API Tensor sigmoid(const Tensor& x, Tensor* out = nullptr);

}  // namespace API
}  // namespace pten
