#include "pten/api/include/indexing.h"

#include "pten/api/include/creation.h"
#include "pten/api/lib/register_op.h"
#include "pten/infermeta/indexing.h"

namespace pten {

Tensor API::gather(const Tensor& x, const Tensor& index, const IntArray& axis, Tensor* out) {
  return api::Call<ops::gather>(out, x, index, axis);
}
PT_REGISTER_OP(gather);

Tensor API::index_select(const Tensor& x, const Tensor& index, int axis, Tensor* out) {
  return api::Call<ops::index_select>(out, x, index, axis);
}
PT_REGISTER_OP(index_select);

Tensor API::take_along_axis(const Tensor& arr, const Tensor& indices, int axis, bool broadcast,
                            Tensor* out) {
  return api::Call<ops::take_along_axis>(out, arr, indices, axis, broadcast);
}
PT_REGISTER_OP(take_along_axis);

Tensor API::put_along_axis(const Tensor& arr, const Tensor& indices, const Tensor& values, int axis,
                           PutReduce reduce, bool include_self, bool broadcast, Tensor* out) {
  return api::Call<ops::put_along_axis>(out, arr, indices, values, axis, reduce, include_self,
                                        broadcast);
}
PT_REGISTER_OP(put_along_axis);

Tensor put_along_axis(const Tensor& arr, const Tensor& indices, const Scalar& value, int axis,
                      PutReduce reduce, bool include_self, bool broadcast, Tensor* out) {
  const Tensor values = NamingErrors("put_along_axis", [&] {
    const DataType dtype = api::DenseOf(arr, "arr").dtype();
    PT_CHECK(value.FitsIn(dtype), kInvalidArgument, "the value {} does not fit in {}", value,
             dtype);
    return full({}, value, dtype, api::SiteOf(arr.place()));
  });
  return API::put_along_axis(arr, indices, values, axis, reduce, include_self, broadcast, out);
}

Tensor API::scatter(const Tensor& x, const Tensor& index, const Tensor& updates, bool overwrite,
                    Tensor* out) {
  return api::Call<ops::scatter>(out, x, index, updates, overwrite);
}
PT_REGISTER_OP(scatter);

Tensor API::nonzero(const Tensor& x) { return api::Call<ops::nonzero>(nullptr, x); }
PT_REGISTER_OP(nonzero);

Tensor API::masked_select(const Tensor& x, const Tensor& mask) {
  return api::Call<ops::masked_select>(nullptr, x, mask);
}
PT_REGISTER_OP(masked_select);

Tensor API::compress(const Tensor& x, const Tensor& mask, int axis) {
  return api::Call<ops::compress>(nullptr, x, mask, axis);
}
PT_REGISTER_OP(compress);

}  // namespace pten
