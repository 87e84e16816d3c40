// Products of matrices and of vectors. See elementwise.h for `out`.
//
// They run on a CBLAS or on cuBLAS, which is loaded at the first call that needs it. Where there is
// none, that call throws Unavailable and says what to install.
#pragma once

#include "pten/api/include/tensor.h"

namespace pten {
inline namespace API {

/// The matrix product: [..., M, K] times [..., K, N] gives [..., M, N], and the leading axes
/// broadcast. `transpose_x` and `transpose_y` swap the last two axes first. A vector is a row as
/// `x` and a column as `y`, is never transposed, and leaves no axis in the result.
///
/// Both have one floating or complex dtype. 16-bit floats are multiplied and added in float32.
PT_API Tensor matmul(const Tensor& x, const Tensor& y, bool transpose_x = false,
                     bool transpose_y = false, Tensor* out = nullptr);

/// The sum of x * y along the last axis: two vectors give a 0-D tensor, and two [N, K] tensors give
/// [N]. Complex numbers are not conjugated.
PT_API Tensor dot(const Tensor& x, const Tensor& y, Tensor* out = nullptr);

}  // namespace API
}  // namespace pten
