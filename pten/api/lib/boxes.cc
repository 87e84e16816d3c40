#include "pten/api/include/boxes.h"

#include "pten/api/lib/register_op.h"
#include "pten/infermeta/boxes.h"

namespace pten {

Tensor API::box_iou(const Tensor& boxes1, const Tensor& boxes2, BoxFormat fmt, Tensor* out) {
  return api::Call<ops::box_iou>(out, boxes1, boxes2, fmt);
}
PT_REGISTER_OP(box_iou);

Tensor API::box_convert(const Tensor& boxes, BoxFormat in_fmt, BoxFormat out_fmt, Tensor* out) {
  return api::Call<ops::box_convert>(out, boxes, in_fmt, out_fmt);
}
PT_REGISTER_OP(box_convert);

Tensor API::box_coder(const Tensor& prior_box, const std::optional<Tensor>& prior_box_var,
                      const Tensor& target_box, const BoxCoderOptions& options, Tensor* out) {
  return api::Call<ops::box_coder>(out, prior_box, prior_box_var, target_box, options);
}
PT_REGISTER_OP(box_coder);

Tensor API::nms(const Tensor& boxes, double iou_threshold, const std::optional<Tensor>& scores,
                const std::optional<Tensor>& category_idxs,
                const std::optional<IntArray>& categories, std::optional<int64_t> top_k) {
  return api::Call<ops::nms>(nullptr, boxes, iou_threshold, scores, category_idxs, categories,
                             top_k);
}
PT_REGISTER_OP(nms);

std::tuple<Tensor, Tensor, Tensor> API::multiclass_nms(const Tensor& bboxes, const Tensor& scores,
                                                       const MulticlassNmsOptions& options,
                                                       const std::optional<Tensor>& rois_num) {
  return api::Call<ops::multiclass_nms>({}, bboxes, scores, options, rois_num);
}
PT_REGISTER_OP(multiclass_nms);

}  // namespace pten
