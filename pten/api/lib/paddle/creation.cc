#include <string>

#include "pten/api/lib/paddle/dialect.h"

namespace pten::api {
namespace {

void Empty(Translation& call) {
  call.Set("shape", GetIntegers(call, {"ShapeTensor", "ShapeTensorList"}, "shape"));
  if (call.FindAttribute("dtype") != nullptr) call.Set("dtype", GetDataType(call, "dtype"));
}

// `value` is a float32 in saved programs, so `str_value` keeps the digits that it would lose.
void FillConstant(Translation& call) {
  Empty(call);
  const auto text = call.Get<std::string>("str_value", "");
  const Scalar constant =
      text.empty() ? call.Get<Scalar>("value", 0) : call.Get<Scalar>("str_value");
  call.FindAttribute("value");
  call.Set("fill_value", call.Number("ValueTensor").value_or(constant));

  constexpr int kOnCpu = 0;
  constexpr int kOnGpu = 1;
  const int place_type = call.Get("place_type", -1);
  PT_CHECK(place_type >= -1 && place_type <= kOnGpu, kUnimplemented,
           "place_type must be -1, {} (CPU) or {} (GPU), but is {}", kOnCpu, kOnGpu, place_type);
  if (!call.Get("force_cpu", false) && place_type == kOnGpu) call.Set("place", GPUPlace());
}

PT_REGISTER_PADDLE_OPS({"empty", "empty", Empty}, {"fill_constant", "full", FillConstant});

}  // namespace
}  // namespace pten::api
