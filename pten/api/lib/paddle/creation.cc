#include <limits>
#include <string>

#include "pten/api/lib/paddle/dialect.h"

namespace pten::api {
namespace {

void Empty(Translation& call) {
  call.Set("shape", GetIntegers(call, {"ShapeTensor", "ShapeTensorList"}, "shape"));
  if (call.FindAttribute("dtype") != nullptr) call.Set("dtype", GetDataType(call, "dtype"));
}

// `value` is a float32 in saved programs, so `str_value` keeps the digits that it would lose.
Scalar GetValue(Translation& call) {
  call.FindAttribute("value");
  const auto text = call.Get<std::string>("str_value", "");
  return text.empty() ? call.Get<Scalar>("value", 0) : call.Get<Scalar>("str_value");
}

void FillConstant(Translation& call) {
  Empty(call);
  call.Set("fill_value", call.Number("ValueTensor").value_or(GetValue(call)));

  constexpr int kOnCpu = 0;
  constexpr int kOnGpu = 1;
  const int place_type = call.Get("place_type", -1);
  PT_CHECK(place_type >= -1 && place_type <= kOnGpu, kUnimplemented,
           "place_type must be -1, {} (CPU) or {} (GPU), but is {}", kOnCpu, kOnGpu, place_type);
  if (!call.Get("force_cpu", false) && place_type == kOnGpu) call.Set("place", GPUPlace());
}

void FillConstantBatchSizeLike(Translation& call) {
  call.Pass("Input", "input");
  call.Set("shape", call.Get<IntArray>("shape"));
  const bool has_dtype = call.FindAttribute("dtype") != nullptr;
  call.Set("dtype", has_dtype ? GetDataType(call, "dtype") : DataType::FLOAT32);
  call.Set("value", GetValue(call));
  call.Set("input_dim_idx", call.Get("input_dim_idx", 0));
  call.Set("output_dim_idx", call.Get("output_dim_idx", 0));
  call.FindAttribute("force_cpu");  // The result is where Input is.
}

void FillAnyLike(Translation& call) {
  call.Pass("X", "x");
  call.Set("fill_value", call.Get<Scalar>("value", 0));
  const Attribute* dtype = call.FindAttribute("dtype");
  if (dtype == nullptr || (dtype->get_if<Scalar>() != nullptr && call.Get<int>("dtype") == -1)) {
    return;
  }
  call.Set("dtype", GetDataType(call, "dtype"));
}

// An input of one element, which must be there.
Scalar GetNumber(Translation& call, std::string_view input) {
  call.Meta(input);
  return call.Number(input).value_or(0);
}

void Range(Translation& call) {
  constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
  const Scalar end = GetNumber(call, "End");
  call.Set("start", GetNumber(call, "Start"));
  call.Set("end", call.has_values() ? end : kUnknown);
  call.Set("step", GetNumber(call, "Step"));
  call.Set("dtype", call.Meta("Start").dtype());
}

void Linspace(Translation& call) {
  call.Set("start", GetNumber(call, "Start"));
  call.Set("stop", GetNumber(call, "Stop"));
  call.Meta("Num");
  call.Set("num", call.Numbers<int64_t>({"Num"}));
  if (call.FindAttribute("dtype") != nullptr) call.Set("dtype", GetDataType(call, "dtype"));
}

PT_REGISTER_PADDLE_OPS({"fill_any_like", "full_like", FillAnyLike},
                       {"fill_zeros_like", "zeros_like", Unary}, {"linspace", "linspace", Linspace},
                       {"range", "arange", Range}, {"empty", "empty", Empty},
                       {"fill_constant", "full", FillConstant},
                       {"fill_constant_batch_size_like", "fill_constant_batch_size_like",
                        FillConstantBatchSizeLike});

}  // namespace
}  // namespace pten::api
