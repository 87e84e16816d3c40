#include "pten/api/include/linalg.h"

#include "pten/api/lib/register_op.h"
#include "pten/infermeta/linalg.h"

namespace pten {

Tensor API::matmul(const Tensor& x, const Tensor& y, bool transpose_x, bool transpose_y,
                   Tensor* out) {
  return api::Call<ops::matmul>(out, x, y, transpose_x, transpose_y);
}
PT_REGISTER_OP(matmul);

Tensor API::dot(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::dot>(out, x, y);
}
PT_REGISTER_OP(dot);

}  // namespace pten
