#include "pten/api/lib/paddle/dialect.h"

namespace pten::api {
namespace {

void Expand(Translation& call) {
  call.Pass("X", "x");
  call.Set("shape", GetIntegers(call, {"Shape", "expand_shapes_tensor"}, "shape"));
}

// `target_shape` is what the graph knew of the shape of Y, so Y comes first.
void ExpandAs(Translation& call) {
  call.Pass("X", "x");
  auto shape = call.Get<IntArray>("target_shape", {});
  if (call.HasInput("Y")) {
    shape = call.Meta("Y").dims();
    for (size_t i = 0; i < shape.size(); ++i) {
      if (shape[i] != kUnknownDim) continue;
      shape.set_unknown(i);
      call.AwaitValues();
    }
  }
  call.Set("shape", shape);
}

void Reshape(Translation& call) {
  call.Pass("X", "x");
  call.Set("shape", GetIntegers(call, {"ShapeTensor", "Shape"}, "shape"));
}

void Transpose(Translation& call) {
  call.Pass("X", "x");
  call.FindAttribute("data_format");  // A hint for oneDNN.
  call.Set("perm", call.Get<IntArray>("axis"));
}

// The ops that end in 2 also output the shape of X, for their gradient.
template <void (*kTranslate)(Translation&)>
void WithXShape(Translation& call) {
  kTranslate(call);
  call.RecordShapeOf("X");
}

// While a graph is built, `infer_flags` says which bounds will differ from their attribute (-1)
// and which will not (1).
IntArray GetBounds(Translation& call, std::initializer_list<std::string_view> inputs,
                   std::string_view attribute) {
  IntArray bounds = GetIntegers(call, inputs, attribute);
  const auto flags = call.Get<IntArray>("infer_flags", {});
  const auto constants = call.Get<IntArray>(attribute, {});
  if (call.has_values() || flags.size() != bounds.size() || constants.size() != bounds.size()) {
    return bounds;
  }
  IntArray flagged = constants;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (flags[i] != -1) continue;
    flagged.set_unknown(i);
    call.AwaitValues();
  }
  return flagged;
}

void Slice(Translation& call) {
  call.Pass("Input", "x");
  call.Set("axes", call.Get<IntArray>("axes"));
  call.Set("starts", GetBounds(call, {"StartsTensor", "StartsTensorList"}, "starts"));
  call.Set("ends", GetBounds(call, {"EndsTensor", "EndsTensorList"}, "ends"));
  call.Set("decrease_axis", call.Get<IntArray>("decrease_axis", {}));
}

void StridedSlice(Translation& call) {
  Slice(call);
  call.Set("strides", GetBounds(call, {"StridesTensor", "StridesTensorList"}, "strides"));
}

PT_REGISTER_PADDLE_OPS({"expand_as_v2", "expand", ExpandAs}, {"expand_v2", "expand", Expand},
                       {"reshape", "reshape", Reshape},
                       {"reshape2", "reshape", WithXShape<Reshape>}, {"slice", "slice", Slice},
                       {"strided_slice", "strided_slice", StridedSlice},
                       {"transpose", "transpose", Transpose},
                       {"transpose2", "transpose", WithXShape<Transpose>});

}  // namespace
}  // namespace pten::api
