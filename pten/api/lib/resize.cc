#include "pten/api/include/resize.h"

#include "pten/api/lib/register_op.h"
#include "pten/infermeta/resize.h"

namespace pten {

Tensor API::interpolate(const Tensor& x, const InterpolateOptions& options, Tensor* out) {
  return api::Call<ops::interpolate>(out, x, options);
}
PT_REGISTER_OP(interpolate);

Tensor API::upsampling(const std::vector<Tensor>& inputs, const IntArray& scale,
                       InterpolateMode sample_type, MultiInputMode multi_input_mode, Tensor* out) {
  return api::Call<ops::upsampling>(out, inputs, scale, sample_type, multi_input_mode);
}
PT_REGISTER_OP(upsampling);

}  // namespace pten
