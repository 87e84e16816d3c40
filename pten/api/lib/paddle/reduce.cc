#include "pten/api/lib/paddle/dialect.h"

namespace pten::api {
namespace {

void AddN(Translation& call) { call.Pass("X", "inputs"); }

void Reduction(Translation& call) {
  call.Pass("X", "x");
  const auto axis = call.Get<IntArray>("dim", {0});
  call.Set("axis", call.Get("reduce_all", false) ? IntArray() : axis);
  call.Set("keepdim", call.Get("keep_dim", false));
  call.FindAttribute("in_dtype");  // As in Paddle, the tensor's own dtype counts.
}

void ReduceSum(Translation& call) {
  Reduction(call);
  const Attribute* dtype = call.FindAttribute("out_dtype");
  if (dtype == nullptr || !dtype->has_value()) return;
  const bool is_unset = dtype->get_if<Scalar>() != nullptr && call.Get<int>("out_dtype") == -1;
  if (!is_unset) call.Set("dtype", GetDataType(call, "out_dtype"));
}

PT_REGISTER_PADDLE_OPS({"reduce_sum", "sum", ReduceSum}, {"sum", "add_n", AddN});

}  // namespace
}  // namespace pten::api
