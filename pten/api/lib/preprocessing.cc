#include "pten/api/include/preprocessing.h"

#include "pten/api/lib/register_op.h"
#include "pten/infermeta/preprocessing.h"

namespace pten {

Tensor API::normalize(const Tensor& x, const NormalizeOptions& options, Tensor* out) {
  return api::Call<ops::normalize>(out, x, options);
}
PT_REGISTER_OP(normalize);

std::tuple<Tensor, Tensor, Tensor> API::letterbox(const Tensor& x, const IntArray& size,
                                                  const LetterboxOptions& options, Tensor* out,
                                                  Tensor* box_scale, Tensor* box_offset) {
  return api::Call<ops::letterbox>({out, box_scale, box_offset}, x, size, options);
}
PT_REGISTER_OP(letterbox);

}  // namespace pten
