#include "pten/api/lib/paddle/dialect.h"

namespace pten::api {
namespace {

void AddN(Translation& call) { call.Pass("X", "inputs"); }

// Sets `dtype` from an attribute that may be absent, or -1 for the default.
void PassDataType(Translation& call, std::string_view name) {
  const Attribute* dtype = call.FindAttribute(name);
  if (dtype == nullptr || !dtype->has_value()) return;
  const bool is_unset = dtype->get_if<Scalar>() != nullptr && call.Get<int>(name) == -1;
  if (!is_unset) call.Set("dtype", GetDataType(call, name));
}

void Reduction(Translation& call) {
  call.Pass("X", "x");
  const auto axis = call.Get<IntArray>("dim", {0});
  call.Set("axis", call.Get("reduce_all", false) ? IntArray() : axis);
  call.Set("keepdim", call.Get("keep_dim", false));
  call.FindAttribute("in_dtype");   // As in Paddle, the tensor's own dtype counts,
  call.FindAttribute("out_dtype");  // and only a sum reads this.
}

void ReduceSum(Translation& call) {
  Reduction(call);
  PassDataType(call, "out_dtype");
}

void AlongAxisOrFlattened(Translation& call) {
  Unary(call);
  const IntArray axis = call.Get<int64_t>("axis", -1);
  call.Set("axis", call.Get("flatten", false) ? IntArray() : axis);
}

void ArgExtreme(Translation& call) {
  AlongAxisOrFlattened(call);
  call.Set("keepdim", call.Get("keepdims", false));
  PassDataType(call, "dtype");
}

// In a saved program it does not widen integers.
void Cumsum(Translation& call) {
  AlongAxisOrFlattened(call);
  call.Set("dtype", call.Meta("X").dtype());
  call.Set("exclusive", call.Get("exclusive", false));
  call.Set("reverse", call.Get("reverse", false));
}

void Softmax(Translation& call) {
  Unary(call);
  call.Set("axis", call.Get("axis", -1));
  call.FindAttribute("data_format");  // A hint for cuDNN.
}

PT_REGISTER_PADDLE_OPS({"reduce_sum", "sum", ReduceSum}, {"sum", "add_n", AddN},
                       {"reduce_mean", "mean", Reduction}, {"mean", "mean", Unary},
                       {"reduce_prod", "prod", Reduction}, {"reduce_max", "max", Reduction},
                       {"reduce_amax", "max", Reduction}, {"reduce_min", "min", Reduction},
                       {"reduce_amin", "min", Reduction}, {"reduce_all", "all", Reduction},
                       {"reduce_any", "any", Reduction}, {"arg_max", "argmax", ArgExtreme},
                       {"arg_min", "argmin", ArgExtreme}, {"cumsum", "cumsum", Cumsum},
                       {"softmax", "softmax", Softmax});

}  // namespace
}  // namespace pten::api
