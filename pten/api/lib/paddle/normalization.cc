#include "pten/api/lib/paddle/dialect.h"

namespace pten::api {
namespace {

void GroupNorm(Translation& call) {
  call.Pass("X", "x");
  call.Pass("Scale", "weight");
  call.Pass("Bias", "bias");
  call.Set("num_groups", call.Get<int>("groups"));
  call.Set("epsilon", call.Get("epsilon", 1e-5));
  call.Set("data_format", call.Get("data_layout", DataLayout::NCHW));
  call.NameOutputs({"Y", "Mean", "Variance"});
}

PT_REGISTER_PADDLE_OPS({"group_norm", "group_norm", GroupNorm});

}  // namespace
}  // namespace pten::api
