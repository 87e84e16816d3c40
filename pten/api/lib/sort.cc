#include "pten/api/include/sort.h"

#include "pten/api/lib/register_op.h"
#include "pten/infermeta/sort.h"

namespace pten {

Tensor API::argsort(const Tensor& x, int axis, bool descending, bool stable, Tensor* out) {
  return api::Call<ops::argsort>(out, x, axis, descending, stable);
}
PT_REGISTER_OP(argsort);

Tensor API::sort(const Tensor& x, int axis, bool descending, bool stable, Tensor* out) {
  return api::Call<ops::sort>(out, x, axis, descending, stable);
}
PT_REGISTER_OP(sort);

std::tuple<Tensor, Tensor> API::topk(const Tensor& x, const IntArray& k, int axis, bool largest,
                                     bool sorted, Tensor* values, Tensor* indices) {
  return api::Call<ops::topk>({values, indices}, x, k, axis, largest, sorted);
}
PT_REGISTER_OP(topk);

}  // namespace pten
