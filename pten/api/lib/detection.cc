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

Tensor API::multiscale_roi_align(const std::vector<Tensor>& features, const Tensor& boxes,
                                 const Tensor& boxes_num, const IntArray& output_size,
                                 const MultiscaleRoiAlignOptions& options, Tensor* out) {
  return api::Call<ops::multiscale_roi_align>(out, features, boxes, boxes_num, output_size,
                                              options);
}
PT_REGISTER_OP(multiscale_roi_align);

Tensor API::paste_masks(const Tensor& masks, const Tensor& boxes, const IntArray& image_size,
                        std::optional<double> threshold, int padding, Tensor* out) {
  return api::Call<ops::paste_masks>(out, masks, boxes, image_size, threshold, padding);
}
PT_REGISTER_OP(paste_masks);

}  // namespace pten
