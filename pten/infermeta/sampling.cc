#include "pten/infermeta/sampling.h"

#include "pten/core/check.h"
#include "pten/infermeta/rules.h"
#include "pten/infermeta/unknown_sizes.h"

namespace pten {
namespace {

void CheckGrid(const MetaTensor& x, const MetaTensor& grid) {
  const int axes = x.rank() - 2;
  PT_CHECK(grid.rank() == x.rank() && MayEqual(grid.dims().at(-1), axes), kInvalidArgument,
           "grid must be {} for x of shape {}, but has shape {}",
           axes == 2 ? "[N, H, W, 2]" : "[N, D, H, W, 3]", x.dims(), grid.dims());
  PT_CHECK(MayEqual(grid.dims()[0], x.dims()[0]), kInvalidArgument,
           "grid of shape {} must have the batch size of x, which has shape {}", grid.dims(),
           x.dims());
  const bool x_is_half = IsHalf(x.dtype());
  PT_CHECK(grid.dtype() == x.dtype() || (x_is_half && grid.dtype() == DataType::FLOAT32),
           kInvalidArgument, "grid must be {}, like x, {}but is {}", x.dtype(),
           x_is_half ? "or float32, " : "", grid.dtype());
}

}  // namespace

void GridSampleInferMeta(const MetaTensor& x, const MetaTensor& grid, GridMode mode,
                         GridPadding padding_mode, bool /*align_corners*/, DataLayout data_format,
                         MetaTensor* out) {
  PT_CHECK(x.rank() == 4 || x.rank() == 5, kInvalidArgument,
           "x must have rank 4 or 5, but has shape {}", x.dims());
  PT_CHECK(IsFloating(x.dtype()), kInvalidArgument, "x must have a floating dtype, but is {}",
           x.dtype());
  CheckEnum("mode", mode);
  CheckEnum("padding_mode", padding_mode);
  PT_CHECK(mode != GridMode::kBicubic || x.rank() == 4, kInvalidArgument,
           "mode bicubic needs x of rank 4, but x has shape {}", x.dims());
  CheckGrid(x, grid);

  const DataLayout layout = ResolveDataFormat(data_format, x);
  const int first_spatial = IsChannelsLast(layout) ? 1 : 2;
  DDim dims = x.dims();
  if (dims[0] == kUnknownDim) dims[0] = grid.dims()[0];
  for (int i = 0; i < x.rank() - 2; ++i) dims[first_spatial + i] = grid.dims()[1 + i];
  *out = MetaTensor(x.dtype(), dims, layout);
}

void AffineGridInferMeta(const MetaTensor& theta, const IntArray& out_shape, bool /*align_corners*/,
                         MetaTensor* out) {
  PT_CHECK(out_shape.size() == 4 || out_shape.size() == 5, kInvalidArgument,
           "out_shape must be [N, C, H, W] or [N, C, D, H, W], but is {}", out_shape);
  const int64_t axes = std::ssize(out_shape) - 2;
  PT_CHECK(
      theta.rank() == 3 && MayEqual(theta.dims()[1], axes) && MayEqual(theta.dims()[2], axes + 1),
      kInvalidArgument, "theta must be [N, {}, {}] for the out_shape {}, but has shape {}", axes,
      axes + 1, out_shape, theta.dims());
  PT_CHECK(IsFloating(theta.dtype()), kInvalidArgument,
           "theta must have a floating dtype, but is {}", theta.dtype());

  DDim dims = {theta.dims()[0]};
  for (size_t i = 2; i < out_shape.size(); ++i) {
    PT_CHECK(!out_shape.known(i) || out_shape[i] >= 0, kInvalidArgument,
             "out_shape {} has the negative size {}", out_shape, out_shape[i]);
    dims.push_back(out_shape.known(i) ? out_shape[i] : kUnknownDim);
  }
  dims.push_back(axes);
  *out = MetaTensor(theta.dtype(), dims);
}

}  // namespace pten
