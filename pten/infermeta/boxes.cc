#include "pten/infermeta/boxes.h"

#include <algorithm>
#include <cmath>

#include "pten/core/check.h"
#include "pten/infermeta/linalg.h"
#include "pten/infermeta/rules.h"
#include "pten/infermeta/unknown_sizes.h"

namespace pten {
namespace {

using enum DataType;

// Whether `x` may have the shape `dims`, in which kUnknownDim stands for any size.
bool Fits(const MetaTensor& x, const DDim& dims) {
  return std::ranges::equal(x.dims(), dims, MayEqual);
}

void CheckFloating(const char* name, const MetaTensor& x) {
  PT_CHECK(IsFloating(x.dtype()), kInvalidArgument, "{} must have a floating dtype, but is {}",
           name, x.dtype());
}

void CheckReal(const char* name, const MetaTensor& x) {
  PT_CHECK(IsFloating(x.dtype()) || IsInteger(x.dtype()), kInvalidArgument,
           "{} must have a floating or integer dtype, but is {}", name, x.dtype());
}

void CheckIntegers(const char* name, const MetaTensor& x) {
  PT_CHECK(IsInteger(x.dtype()), kInvalidArgument, "{} must have an integer dtype, but is {}", name,
           x.dtype());
}

void CheckList(const char* name, const MetaTensor& boxes) {
  PT_CHECK(Fits(boxes, {kUnknownDim, 4}), kInvalidArgument, "{} must be [N, 4], but has shape {}",
           name, boxes.dims());
  CheckFloating(name, boxes);
}

void CheckNumber(const char* name, double value) {
  PT_CHECK(!std::isnan(value), kInvalidArgument, "{} must be a number, but is NaN", name);
}

void CheckLimit(const char* name, int64_t value) {
  PT_CHECK(value >= -1, kInvalidArgument, "{} must be -1 or more, but is {}", name, value);
}

void CheckVariances(const MetaTensor& prior_box, const std::optional<MetaTensor>& prior_box_var,
                    const FloatArray& variance) {
  PT_CHECK(variance.empty() || variance.size() == 4, kInvalidArgument,
           "variance {} must have 4 entries", variance);
  if (!prior_box_var) return;
  PT_CHECK(variance.empty(), kInvalidArgument, "variance {} must not be given with prior_box_var",
           variance);
  PT_CHECK(Fits(*prior_box_var, {prior_box.dims()[0], 4}), kInvalidArgument,
           "prior_box_var must have the shape {}, like prior_box, but has shape {}",
           prior_box.dims(), prior_box_var->dims());
  CheckFloating("prior_box_var", *prior_box_var);
}

DDim DecodedDims(int64_t priors, const MetaTensor& deltas, int axis) {
  const bool is_list = deltas.rank() == 2;
  const int along = is_list ? 0 : 1 - axis;
  DDim wanted = is_list ? DDim{kUnknownDim, 4} : DDim{kUnknownDim, kUnknownDim, 4};
  wanted[along] = priors;
  PT_CHECK(Fits(deltas, wanted), kInvalidArgument,
           "target_box must be {} or [M, 4] to decode M = {} priors with axis {}, but has shape {}",
           axis == 0 ? "[N, M, 4]" : "[M, N, 4]", priors, axis, deltas.dims());
  for (int i = 0; i < wanted.size(); ++i) wanted[i] = Known(wanted[i], deltas.dims()[i]);
  return wanted;
}

// Returns the number of images.
int64_t CheckScoredBoxes(const MetaTensor& bboxes, const MetaTensor& scores,
                         const std::optional<MetaTensor>& rois_num) {
  PT_CHECK(scores.rank() == 2 || scores.rank() == 3, kInvalidArgument,
           "scores must be [N, C, M] or [M, C], but has shape {}", scores.dims());
  const DDim wanted = {scores.dims()[0], scores.dims().at(-1), 4};
  PT_CHECK(Fits(bboxes, wanted), kInvalidArgument,
           "bboxes must have the shape {} for scores of shape {}, but has shape {}", wanted,
           scores.dims(), bboxes.dims());
  CheckFloating("bboxes", bboxes);
  PT_CHECK(scores.dtype() == bboxes.dtype(), kInvalidArgument,
           "scores must be {}, like bboxes, but is {}", bboxes.dtype(), scores.dtype());
  PT_CHECK(scores.numel() <= INT32_MAX, kInvalidArgument,
           "scores must have fewer than 2^31 elements for an int32 index, but has shape {}",
           scores.dims());
  if (rois_num) {
    PT_CHECK(rois_num->rank() == 1, kInvalidArgument, "rois_num must be [N], but has shape {}",
             rois_num->dims());
    CheckIntegers("rois_num", *rois_num);
  }
  if (scores.rank() == 3) return Known(scores.dims()[0], bboxes.dims()[0]);
  return rois_num ? rois_num->dims()[0] : 1;
}

}  // namespace

void BoxIouInferMeta(const MetaTensor& boxes1, const MetaTensor& boxes2, BoxFormat fmt,
                     MetaTensor* out) {
  for (const auto& [name, boxes] : {std::pair("boxes1", &boxes1), std::pair("boxes2", &boxes2)}) {
    PT_CHECK(boxes->rank() >= 2 && MayEqual(boxes->dims().at(-1), 4), kInvalidArgument,
             "{} must be [..., N, 4], but has shape {}", name, boxes->dims());
    CheckReal(name, *boxes);
  }
  PT_CHECK(!IsRotated(fmt), kInvalidArgument, "fmt must be xyxy, xywh or cxcywh, but is {}", fmt);
  DDim dims = BroadcastDims(BatchDims(boxes1.dims()), BatchDims(boxes2.dims()));
  dims.push_back(boxes1.dims().at(-2));
  dims.push_back(boxes2.dims().at(-2));
  *out =
      MetaTensor(boxes1.dtype() == FLOAT64 || boxes2.dtype() == FLOAT64 ? FLOAT64 : FLOAT32, dims);
}

void BoxConvertInferMeta(const MetaTensor& boxes, BoxFormat in_fmt, BoxFormat out_fmt,
                         MetaTensor* out) {
  CheckEnum("in_fmt", in_fmt);
  CheckEnum("out_fmt", out_fmt);
  PT_CHECK(IsRotated(in_fmt) == IsRotated(out_fmt), kUnimplemented,
           "in_fmt {} and out_fmt {} must both be upright or both be rotated", in_fmt, out_fmt);
  PT_CHECK(boxes.rank() >= 1 && MayEqual(boxes.dims().at(-1), BoxSize(in_fmt)), kInvalidArgument,
           "boxes must be [..., {}] for in_fmt {}, but has shape {}", BoxSize(in_fmt), in_fmt,
           boxes.dims());
  CheckReal("boxes", boxes);
  DDim dims = boxes.dims();
  dims[dims.size() - 1] = BoxSize(out_fmt);
  *out = MetaTensor(IsFloating(boxes.dtype()) ? boxes.dtype() : FLOAT32, dims);
}

void BoxCoderInferMeta(const MetaTensor& prior_box, const std::optional<MetaTensor>& prior_box_var,
                       const MetaTensor& target_box, const BoxCoderOptions& options,
                       MetaTensor* out) {
  CheckList("prior_box", prior_box);
  CheckVariances(prior_box, prior_box_var, options.variance);
  CheckFloating("target_box", target_box);
  CheckEnum("code_type", options.code_type);
  PT_CHECK(options.axis == 0 || options.axis == 1, kInvalidArgument,
           "axis must be 0 or 1, but is {}", options.axis);
  CheckNumber("max_log_scale", options.max_log_scale.value_or(0));

  const DataType dtype = Promote(prior_box.dtype(), target_box.dtype());
  const int64_t priors = prior_box.dims()[0];
  if (options.code_type == BoxCodeType::kDecodeCenterSize) {
    *out = MetaTensor(dtype, DecodedDims(priors, target_box, options.axis));
  } else {
    CheckList("target_box", target_box);
    *out = MetaTensor(dtype, {target_box.dims()[0], priors, 4});
  }
}

void NmsInferMeta(const MetaTensor& boxes, double iou_threshold,
                  const std::optional<MetaTensor>& scores,
                  const std::optional<MetaTensor>& category_idxs,
                  const std::optional<IntArray>& categories, std::optional<int64_t> top_k,
                  MetaTensor* out) {
  CheckList("boxes", boxes);
  CheckNumber("iou_threshold", iou_threshold);
  const auto check_one_for_each_box = [&](const char* name, const MetaTensor& x) {
    PT_CHECK(Fits(x, {boxes.dims()[0]}), kInvalidArgument,
             "{} must have one entry for each of the boxes {}, but has shape {}", name,
             boxes.dims(), x.dims());
  };
  if (scores) {
    check_one_for_each_box("scores", *scores);
    CheckFloating("scores", *scores);
  }
  if (category_idxs) {
    check_one_for_each_box("category_idxs", *category_idxs);
    CheckIntegers("category_idxs", *category_idxs);
  }
  if (categories) {
    PT_CHECK(category_idxs, kInvalidArgument, "categories {} needs category_idxs", *categories);
  }
  if (top_k) {
    PT_CHECK(*top_k >= 0, kInvalidArgument, "top_k must not be negative, but is {}", *top_k);
  }
  *out = MetaTensor(INT64, {kUnknownDim});
}

void MulticlassNmsInferMeta(const MetaTensor& bboxes, const MetaTensor& scores,
                            const MulticlassNmsOptions& options,
                            const std::optional<MetaTensor>& rois_num, MetaTensor* out,
                            MetaTensor* index, MetaTensor* nms_rois_num) {
  const int64_t images = CheckScoredBoxes(bboxes, scores, rois_num);
  CheckNumber("score_threshold", options.score_threshold);
  CheckNumber("nms_threshold", options.nms_threshold);
  CheckNumber("nms_eta", options.nms_eta);
  CheckLimit("nms_top_k", options.nms_top_k);
  CheckLimit("keep_top_k", options.keep_top_k);
  // A 16-bit float could not hold every label.
  *out = MetaTensor(bboxes.dtype() == FLOAT64 ? FLOAT64 : FLOAT32, {kUnknownDim, 6});
  *index = MetaTensor(INT32, {kUnknownDim, 1});
  *nms_rois_num = MetaTensor(INT32, {images});
}

}  // namespace pten
