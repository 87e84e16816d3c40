#include "pten/api/include/elementwise.h"

#include "pten/api/lib/register_op.h"
#include "pten/infermeta/elementwise.h"

namespace pten {

Tensor API::add(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::add>(out, x, y);
}
PT_REGISTER_OP(add);

Tensor API::subtract(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::subtract>(out, x, y);
}
PT_REGISTER_OP(subtract);

Tensor API::multiply(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::multiply>(out, x, y);
}
PT_REGISTER_OP(multiply);

Tensor API::divide(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::divide>(out, x, y);
}
PT_REGISTER_OP(divide);

Tensor API::equal(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::equal>(out, x, y);
}
PT_REGISTER_OP(equal);

Tensor API::not_equal(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::not_equal>(out, x, y);
}
PT_REGISTER_OP(not_equal);

Tensor API::assign(const Tensor& x, Tensor* out) { return api::Call<ops::assign>(out, x); }
PT_REGISTER_OP(assign);

Tensor API::cast(const Tensor& x, DataType dtype, Tensor* out) {
  return api::Call<ops::cast>(out, x, dtype);
}
PT_REGISTER_OP(cast);

Tensor API::floor(const Tensor& x, Tensor* out) { return api::Call<ops::floor>(out, x); }
PT_REGISTER_OP(floor);

Tensor API::square(const Tensor& x, Tensor* out) { return api::Call<ops::square>(out, x); }
PT_REGISTER_OP(square);

Tensor API::logical_and(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::logical_and>(out, x, y);
}
PT_REGISTER_OP(logical_and);

Tensor API::logical_not(const Tensor& x, Tensor* out) {
  return api::Call<ops::logical_not>(out, x);
}
PT_REGISTER_OP(logical_not);

Tensor API::where(const Tensor& condition, const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::where>(out, condition, x, y);
}
PT_REGISTER_OP(where);

}  // namespace pten
