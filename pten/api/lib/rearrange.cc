#include "pten/api/include/rearrange.h"

#include "pten/api/lib/register_op.h"
#include "pten/infermeta/rearrange.h"

namespace pten {

Tensor API::concat(const std::vector<Tensor>& x, const IntArray& axis, Tensor* out) {
  return api::Call<ops::concat>(out, x, axis);
}
PT_REGISTER_OP(concat);

Tensor API::stack(const std::vector<Tensor>& x, int axis, Tensor* out) {
  return api::Call<ops::stack>(out, x, axis);
}
PT_REGISTER_OP(stack);

Tensor API::flip(const Tensor& x, const IntArray& axis, Tensor* out) {
  return api::Call<ops::flip>(out, x, axis);
}
PT_REGISTER_OP(flip);

Tensor API::pad(const Tensor& x, const IntArray& pad, PadMode mode, const Scalar& value,
                DataLayout data_format, bool pad_from_left_axis, Tensor* out) {
  return api::Call<ops::pad>(out, x, pad, mode, value, data_format, pad_from_left_axis);
}
PT_REGISTER_OP(pad);

}  // namespace pten
