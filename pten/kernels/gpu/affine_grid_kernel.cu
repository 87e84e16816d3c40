#include "pten/core/kernel_registry.h"
#include "pten/infermeta/sampling.h"
#include "pten/kernels/funcs/affine_grid.h"
#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/records.h"

namespace pten::gpu {
namespace {

template <class Index>
struct Volume {
  Divisor<Index> depth, height, width;
};

// A thread for each point.
template <int kAxes, class Element, class Index, class T = ComputeType<Element>>
__global__ void WriteGrid(const T* theta, Volume<Index> volume, bool align_corners, Index points,
                          Element* out) {
  for (const Index point : ThreadRange(points)) {
    Index image = point;
    const auto next_centre = [&](const Divisor<Index>& axis) {
      const auto [outer, pixel] = axis.Divide(image);
      image = outer;
      return funcs::PixelCentre<T>(pixel, axis.value(), align_corners);
    };
    const T x = next_centre(volume.width);
    const T y = next_centre(volume.height);
    const T z = kAxes == 3 ? next_centre(volume.depth) : 0;
    T coordinates[kAxes];
    for (int k = 0; k < kAxes; ++k) {
      const T* weights = theta + (int64_t{image} * kAxes + k) * (kAxes + 1);
      coordinates[k] = weights[0] * x + funcs::RowShift<kAxes>(weights, y, z);
    }
    StoreRecord(coordinates, out + point * kAxes);
  }
}

template <class Element, class Context>
void AffineGridKernel(const Context& ctx, const DenseTensor& theta, const IntArray& /*out_shape*/,
                      bool align_corners, DenseTensor* out) {
  Element* const grid = ctx.template Alloc<Element>(out);
  if (out->numel() == 0) return;
  const DDim& dims = out->dims();
  const int64_t axes = dims.at(-1);
  const int64_t points = out->numel() / axes;
  WithIndex(ctx, out->numel(), [&]<class Index>(TypeTag<Index>) {
    const Volume<Index> volume = {Divisor<Index>(axes == 3 ? dims[1] : 1),
                                  Divisor<Index>(dims.at(-3)), Divisor<Index>(dims.at(-2))};
    Launch(ctx, axes == 2 ? WriteGrid<2, Element, Index> : WriteGrid<3, Element, Index>,
           GridFor(ctx, points), theta.data<ComputeType<Element>>(), volume, align_corners, points,
           grid);
  });
}

}  // namespace
}  // namespace pten::gpu

PT_REGISTER_KERNEL(affine_grid, GPU, ALL_LAYOUT, pten::gpu::AffineGridKernel, pten::FloatTypes) {
  if (IsHalf(kernel_key.dtype())) kernel->InputAt(0).SetDataType(pten::DataType::FLOAT32);
}
