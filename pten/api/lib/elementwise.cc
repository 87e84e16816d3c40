#include "pten/api/include/elementwise.h"

#include "pten/api/lib/register_op.h"
#include "pten/infermeta/elementwise.h"

namespace pten {

Tensor API::add(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::add>(out, x, y);
}
PT_REGISTER_OP(add);

Tensor API::assign(const Tensor& x, Tensor* out) { return api::Call<ops::assign>(out, x); }
PT_REGISTER_OP(assign);

Tensor API::cast(const Tensor& x, DataType dtype, Tensor* out) {
  return api::Call<ops::cast>(out, x, dtype);
}
PT_REGISTER_OP(cast);

}  // namespace pten
