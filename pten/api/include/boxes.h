// Operators that compare, convert and filter boxes. See elementwise.h for `out`.
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>

#include "pten/api/include/tensor.h"
#include "pten/infermeta/boxes_options.h"

namespace pten {
inline namespace API {

/// The intersection over union of each pair of boxes, as in torchvision: [..., N, 4] and
/// [..., M, 4] give [..., N, M], and the leading axes broadcast. `fmt` is not a rotated one. The
/// result is float32, unless an input is float64. Two boxes without area give NaN.
PT_API Tensor box_iou(const Tensor& boxes1, const Tensor& boxes2, BoxFormat fmt = BoxFormat::kXyxy,
                      Tensor* out = nullptr);

/// Rewrites the boxes along the last axis in another format, as torchvision does. Both formats are
/// upright, or both are rotated. Integers give float32.
PT_API Tensor box_convert(const Tensor& boxes, BoxFormat in_fmt, BoxFormat out_fmt,
                          Tensor* out = nullptr);

/// Encodes boxes as deltas (dx, dy, dw, dh) from the M boxes of `prior_box`, or decodes such
/// deltas. Boxes are (x1, y1, x2, y2). Along x, with the prior's centre px and width pw, the
/// decoded box has the centre px + pw * vx * dx and the width pw * exp(vw * dw). The variances v
/// are those of `prior_box_var`, which is [M, 4], or `variance`, or else 1.
///
/// Encoding takes an [N, 4] `target_box`, and gives [N, M, 4]. Decoding keeps the shape of
/// `target_box`, which is [N, M, 4] with `axis` 0, [M, N, 4] with `axis` 1, or [M, 4].
PT_API Tensor box_coder(const Tensor& prior_box, const std::optional<Tensor>& prior_box_var,
                        const Tensor& target_box, const BoxCoderOptions& options = {},
                        Tensor* out = nullptr);

/// Non-maximum suppression. It goes through the [N, 4] `boxes`, which are (x1, y1, x2, y2), from
/// the highest score to the lowest, and drops each whose IoU with one that it kept is above
/// `iou_threshold`. It returns the int64 indices of the rest, in that order, up to `top_k` of them:
///
///   Tensor keep = nms(boxes, 0.5, scores);          // torchvision's nms
///   Tensor keep = nms(boxes, 0.5, scores, labels);  // and its batched_nms
///
/// Boxes with equal scores, or with none, go in the order of their indices. With `category_idxs`, a
/// box is compared only with those of its category, and is dropped if `categories` is given and
/// does not list that.
PT_API Tensor nms(const Tensor& boxes, double iou_threshold = 0.3,
                  const std::optional<Tensor>& scores = std::nullopt,
                  const std::optional<Tensor>& category_idxs = std::nullopt,
                  const std::optional<IntArray>& categories = std::nullopt,
                  std::optional<int64_t> top_k = std::nullopt);

/// Paddle's multiclass_nms3: for each image, suppresses the boxes of each class on their own, and
/// keeps the best of all classes:
///
///   auto [found, index, counts] = multiclass_nms(boxes, scores, {.score_threshold = 0.25});
///
/// `bboxes` is [N, M, 4] and `scores` [N, C, M]. Or each class has its own boxes: `bboxes` is
/// [M, C, 4] and `scores` [M, C], of which `rois_num[n]` rows belong to image n, or all to one.
///
/// It returns the K detections as [K, 6] rows of (label, score, x1, y1, x2, y2), by image and then
/// by label; the [K, 1] index of each among all the boxes; and the [N] counts of the images.
PT_API std::tuple<Tensor, Tensor, Tensor> multiclass_nms(
    const Tensor& bboxes, const Tensor& scores, const MulticlassNmsOptions& options = {},
    const std::optional<Tensor>& rois_num = std::nullopt);

}  // namespace API
}  // namespace pten
