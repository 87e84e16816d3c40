#include "pten/api/lib/paddle/dialect.h"

namespace pten::api {
namespace {

// Without RoisNum, Paddle groups the boxes by their LoD, which a Tensor does not have.
void RoiAlign(Translation& call) {
  call.Pass("X", "x");
  call.Pass("ROIs", "boxes");
  call.Pass("RoisNum", "boxes_num");
  call.Set("output_size",
           IntArray{call.Get<int64_t>("pooled_height", 1), call.Get<int64_t>("pooled_width", 1)});
  call.Set("spatial_scale", call.Get("spatial_scale", 1.0));
  call.Set("sampling_ratio", call.Get<int64_t>("sampling_ratio", -1));
  call.Set("aligned", call.Get("aligned", false));
}

PT_REGISTER_PADDLE_OPS({"roi_align", "roi_align", RoiAlign});

}  // namespace
}  // namespace pten::api
