#include "pten/api/lib/paddle/dialect.h"
#include "pten/infermeta/boxes_options.h"

namespace pten::api {
namespace {

// Paddle stores a threshold as float32, which decides whether an IoU of just that much is above it.
void SetThreshold(Translation& call, std::string_view name, double value) {
  call.Set(name, static_cast<double>(static_cast<float>(value)));
}

void BoxCoder(Translation& call) {
  call.Pass("PriorBox", "prior_box");
  call.Pass("PriorBoxVar", "prior_box_var");
  call.Pass("TargetBox", "target_box");
  for (const char* name : {"code_type", "box_normalized", "axis", "variance", "max_log_scale"}) {
    if (const Attribute* value = call.FindAttribute(name)) call.Set(name, *value);
  }
  call.NameOutputs({"OutputBox"});
}

void Nms(Translation& call) {
  call.Pass("Boxes", "boxes");
  SetThreshold(call, "iou_threshold", call.Get("iou_threshold", 0.3));
  call.NameOutputs({"KeepBoxesIdxs"});
}

void MulticlassNms(Translation& call) {
  call.Pass("BBoxes", "bboxes");
  call.Pass("Scores", "scores");
  call.Pass("RoisNum", "rois_num");
  SetThreshold(call, "score_threshold", call.Get<double>("score_threshold"));
  SetThreshold(call, "nms_threshold", call.Get("nms_threshold", 0.3));
  SetThreshold(call, "nms_eta", call.Get("nms_eta", 1.0));
  call.Set("nms_top_k", call.Get<int64_t>("nms_top_k"));
  call.Set("keep_top_k", call.Get<int64_t>("keep_top_k"));
  call.Set("normalized", call.Get("normalized", true));
  call.Set("background_label", call.Get<int64_t>("background_label", 0));
  call.NameOutputs({"Out", "Index", "NmsRoisNum"});
}

PT_REGISTER_PADDLE_OPS({"box_coder", "box_coder", BoxCoder}, {"nms", "nms", Nms},
                       {"multiclass_nms", "multiclass_nms", MulticlassNms},
                       {"multiclass_nms2", "multiclass_nms", MulticlassNms},
                       {"multiclass_nms3", "multiclass_nms", MulticlassNms});

}  // namespace
}  // namespace pten::api
