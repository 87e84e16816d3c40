#include "pten/api/include/reduce.h"

#include <algorithm>

#include "pten/api/lib/register_op.h"
#include "pten/api/lib/sparse_sum.h"
#include "pten/infermeta/reduce.h"

namespace pten {

Tensor API::sum(const Tensor& x, const IntArray& axis, std::optional<DataType> dtype, bool keepdim,
                Tensor* out) {
  return api::Call<ops::sum>(out, x, axis, dtype, keepdim);
}
PT_REGISTER_OP(sum);

Tensor API::add_n(const std::vector<Tensor>& inputs, Tensor* out) {
  const auto is_plain = [](const Tensor& x) { return x.is_dense_tensor() && x.has_allocation(); };
  if (std::ranges::all_of(inputs, is_plain)) return api::Call<ops::add_n>(out, inputs);
  return NamingErrors("add_n", [&] { return api::SparseSum(inputs, out); });
}
PT_REGISTER_OP(add_n);

}  // namespace pten
