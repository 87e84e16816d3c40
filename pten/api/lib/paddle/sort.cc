#include "pten/infermeta/sort.h"

#include "pten/api/lib/paddle/dialect.h"

namespace pten::api {
namespace {

// Paddle's op gives the values too, as `topk` of the whole axis does.
void Argsort(Translation& call) {
  call.Pass("X", "x");
  const DDim& dims = call.Meta("X").dims();
  const int axis = SortAxis(call.Get("axis", -1), dims);
  IntArray k = dims.size() == 0 ? 1 : dims[axis];
  if (k[0] == kUnknownDim) {
    k.set_unknown(0);
    call.AwaitValues();
  }
  call.Set("k", k);
  call.Set("axis", axis);
  call.Set("largest", call.Get("descending", false));
  call.FindAttribute("stable");
  call.NameOutputs({"Out", "Indices"});
}

void TopK(Translation& call) {
  call.Pass("X", "x");
  const IntArray constant_k = call.Get<int64_t>("k", 1);
  call.Set("k", call.Numbers<int64_t>({"K"}).value_or(constant_k));
  call.NameOutputs({"Out", "Indices"});
}

void TopKV2(Translation& call) {
  TopK(call);
  call.Set("axis", call.Get("axis", -1));
  call.Set("largest", call.Get("largest", true));
  call.FindAttribute("sorted");
}

PT_REGISTER_PADDLE_OPS({"argsort", "topk", Argsort}, {"top_k", "topk", TopK},
                       {"top_k_v2", "topk", TopKV2});

}  // namespace
}  // namespace pten::api
