#include "pten/api/include/repeat.h"

#include "pten/api/lib/register_op.h"
#include "pten/infermeta/repeat.h"

namespace pten {

Tensor API::tile(const Tensor& x, const IntArray& repeat_times, Tensor* out) {
  return api::Call<ops::tile>(out, x, repeat_times);
}
PT_REGISTER_OP(tile);

std::vector<Tensor> API::meshgrid(const std::vector<Tensor>& inputs, std::vector<Tensor>* out) {
  return api::Call<ops::meshgrid>(out, inputs);
}
PT_REGISTER_OP(meshgrid);

}  // namespace pten
