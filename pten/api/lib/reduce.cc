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

Tensor API::mean(const Tensor& x, const IntArray& axis, bool keepdim, std::optional<DataType> dtype,
                 Tensor* out) {
  return api::Call<ops::mean>(out, x, axis, keepdim, dtype);
}
PT_REGISTER_OP(mean);

Tensor API::prod(const Tensor& x, const IntArray& axis, bool keepdim, std::optional<DataType> dtype,
                 Tensor* out) {
  return api::Call<ops::prod>(out, x, axis, keepdim, dtype);
}
PT_REGISTER_OP(prod);

Tensor API::max(const Tensor& x, const IntArray& axis, bool keepdim, Tensor* out) {
  return api::Call<ops::max>(out, x, axis, keepdim);
}
PT_REGISTER_OP(max);

Tensor API::min(const Tensor& x, const IntArray& axis, bool keepdim, Tensor* out) {
  return api::Call<ops::min>(out, x, axis, keepdim);
}
PT_REGISTER_OP(min);

Tensor API::all(const Tensor& x, const IntArray& axis, bool keepdim, Tensor* out) {
  return api::Call<ops::all>(out, x, axis, keepdim);
}
PT_REGISTER_OP(all);

Tensor API::any(const Tensor& x, const IntArray& axis, bool keepdim, Tensor* out) {
  return api::Call<ops::any>(out, x, axis, keepdim);
}
PT_REGISTER_OP(any);

Tensor API::argmax(const Tensor& x, const IntArray& axis, bool keepdim, DataType dtype,
                   Tensor* out) {
  return api::Call<ops::argmax>(out, x, axis, keepdim, dtype);
}
PT_REGISTER_OP(argmax);

Tensor API::argmin(const Tensor& x, const IntArray& axis, bool keepdim, DataType dtype,
                   Tensor* out) {
  return api::Call<ops::argmin>(out, x, axis, keepdim, dtype);
}
PT_REGISTER_OP(argmin);

std::tuple<Tensor, Tensor> API::max_with_index(const Tensor& x, const IntArray& axis, bool keepdim,
                                               Tensor* values, Tensor* indices) {
  return api::Call<ops::max_with_index>({values, indices}, x, axis, keepdim);
}
PT_REGISTER_OP(max_with_index);

std::tuple<Tensor, Tensor> API::min_with_index(const Tensor& x, const IntArray& axis, bool keepdim,
                                               Tensor* values, Tensor* indices) {
  return api::Call<ops::min_with_index>({values, indices}, x, axis, keepdim);
}
PT_REGISTER_OP(min_with_index);

Tensor API::cumsum(const Tensor& x, const IntArray& axis, std::optional<DataType> dtype,
                   bool exclusive, bool reverse, Tensor* out) {
  return api::Call<ops::cumsum>(out, x, axis, dtype, exclusive, reverse);
}
PT_REGISTER_OP(cumsum);

Tensor API::softmax(const Tensor& x, int axis, std::optional<DataType> dtype, Tensor* out) {
  return api::Call<ops::softmax>(out, x, axis, dtype);
}
PT_REGISTER_OP(softmax);

Tensor API::add_n(const std::vector<Tensor>& inputs, Tensor* out) {
  const auto is_plain = [](const Tensor& x) { return x.is_dense_tensor() && x.has_allocation(); };
  if (std::ranges::all_of(inputs, is_plain)) return api::Call<ops::add_n>(out, inputs);
  return NamingErrors("add_n", [&] { return api::SparseSum(inputs, out); });
}
PT_REGISTER_OP(add_n);

}  // namespace pten
