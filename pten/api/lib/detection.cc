#include "pten/api/include/detection.h"

#include "pten/api/lib/register_op.h"
#include "pten/infermeta/detection.h"

namespace pten {

Tensor API::roi_align(const Tensor& x, const Tensor& boxes, const Tensor& boxes_num,
                      const IntArray& output_size, double spatial_scale, int64_t sampling_ratio,
                      bool aligned, DataLayout data_format, RoiAlignMode mode, Tensor* out) {
  return api::Call<ops::roi_align>(out, x, boxes, boxes_num, output_size, spatial_scale,
                                   sampling_ratio, aligned, data_format, mode);
}
PT_REGISTER_OP(roi_align);

}  // namespace pten
