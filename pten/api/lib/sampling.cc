#include "pten/api/include/sampling.h"

#include "pten/api/lib/register_op.h"
#include "pten/infermeta/sampling.h"

namespace pten {

Tensor API::grid_sample(const Tensor& x, const Tensor& grid, GridMode mode,
                        GridPadding padding_mode, bool align_corners, DataLayout data_format,
                        Tensor* out) {
  return api::Call<ops::grid_sample>(out, x, grid, mode, padding_mode, align_corners, data_format);
}
PT_REGISTER_OP(grid_sample);

Tensor API::affine_grid(const Tensor& theta, const IntArray& out_shape, bool align_corners,
                        Tensor* out) {
  return api::Call<ops::affine_grid>(out, theta, out_shape, align_corners);
}
PT_REGISTER_OP(affine_grid);

}  // namespace pten
