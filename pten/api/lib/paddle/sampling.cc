#include "pten/api/lib/paddle/dialect.h"
#include "pten/infermeta/sampling_options.h"

namespace pten::api {
namespace {

// Paddle's op is channels first, whatever the tensor's layout says.
void GridSampler(Translation& call) {
  call.Pass("X", "x");
  call.Pass("Grid", "grid");
  call.Set("mode", call.Get("mode", GridMode::kBilinear));
  call.Set("padding_mode", call.Get("padding_mode", GridPadding::kZeros));
  call.Set("align_corners", call.Get("align_corners", true));
  call.Set("data_format", DataLayout::NCHW);
  call.NameOutputs({"Output"});
}

void AffineGrid(Translation& call) {
  call.Pass("Theta", "theta");
  call.Set("out_shape", GetIntegers(call, {"OutputShape"}, "output_shape"));
  call.Set("align_corners", call.Get("align_corners", true));
  call.NameOutputs({"Output"});
}

// Paddle 3's `grid_sample` has the names of the API function, and needs no rule.
PT_REGISTER_PADDLE_OPS({"grid_sampler", "grid_sample", GridSampler},
                       {"affine_grid", "affine_grid", AffineGrid});

}  // namespace
}  // namespace pten::api
