#include "pten/api/include/indexing.h"

#include "pten/api/lib/register_op.h"
#include "pten/infermeta/indexing.h"

namespace pten {

Tensor API::gather(const Tensor& x, const Tensor& index, const IntArray& axis, Tensor* out) {
  return api::Call<ops::gather>(out, x, index, axis);
}
PT_REGISTER_OP(gather);

}  // namespace pten
