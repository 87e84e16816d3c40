#include "pten/api/lib/paddle/dialect.h"

namespace pten::api {
namespace {

void Gather(Translation& call) {
  call.Pass("X", "x");
  call.Pass("Index", "index");
  call.FindAttribute("overwrite");  // Concerns the gradient alone.
  const IntArray constant_axis = call.Get<int64_t>("axis", 0);
  call.Set("axis", call.Numbers<int64_t>({"Axis"}).value_or(constant_axis));
}

PT_REGISTER_PADDLE_OPS({"gather", "gather", Gather});

}  // namespace
}  // namespace pten::api
