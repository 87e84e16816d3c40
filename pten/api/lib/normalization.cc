#include "pten/api/include/normalization.h"

#include "pten/api/lib/register_op.h"
#include "pten/infermeta/normalization.h"

namespace pten {

Tensor API::group_norm(const Tensor& x, int num_groups, double epsilon,
                       const std::optional<Tensor>& weight, const std::optional<Tensor>& bias,
                       DataLayout data_format, Tensor* out, Tensor* mean, Tensor* variance) {
  return api::Call<ops::group_norm>({out, mean, variance}, x, num_groups, epsilon, weight, bias,
                                    data_format);
}
PT_REGISTER_OP(group_norm);

}  // namespace pten
