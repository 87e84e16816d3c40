#include "pten/api/include/view.h"

#include "pten/api/lib/register_op.h"
#include "pten/infermeta/view.h"

namespace pten {

Tensor API::contiguous(const Tensor& x) { return api::Call<ops::contiguous>(nullptr, x); }
PT_REGISTER_OP(contiguous);

Tensor API::reshape(const Tensor& x, const IntArray& shape) {
  return api::Call<ops::reshape>(nullptr, x, shape);
}
PT_REGISTER_OP(reshape);

Tensor API::expand(const Tensor& x, const IntArray& shape) {
  return api::Call<ops::expand>(nullptr, x, shape);
}
PT_REGISTER_OP(expand);

Tensor API::transpose(const Tensor& x, const IntArray& perm) {
  return api::Call<ops::transpose>(nullptr, x, perm);
}
PT_REGISTER_OP(transpose);

Tensor API::slice(const Tensor& x, const IntArray& axes, const IntArray& starts,
                  const IntArray& ends, const IntArray& decrease_axis) {
  return api::Call<ops::slice>(nullptr, x, axes, starts, ends, decrease_axis);
}
PT_REGISTER_OP(slice);

Tensor API::strided_slice(const Tensor& x, const IntArray& axes, const IntArray& starts,
                          const IntArray& ends, const IntArray& strides,
                          const IntArray& decrease_axis) {
  return api::Call<ops::strided_slice>(nullptr, x, axes, starts, ends, strides, decrease_axis);
}
PT_REGISTER_OP(strided_slice);

}  // namespace pten
