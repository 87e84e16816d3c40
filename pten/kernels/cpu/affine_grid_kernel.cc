// A coordinate is one product and one sum, from a table of the columns' centres. The stores take
// longer than that, so the baseline's vectors are wide enough.
#include <algorithm>

#include "pten/core/ceil_div.h"
#include "pten/core/kernel_registry.h"
#include "pten/infermeta/sampling.h"
#include "pten/kernels/cpu/engine/float_blocks.h"
#include "pten/kernels/cpu/engine/tiles.h"
#include "pten/kernels/funcs/affine_grid.h"

namespace pten::cpu {
namespace {

constexpr int64_t kStripColumns = 1024;

// `xs` has each centre `kAxes` times, so that it lines up with the result.
template <int kAxes, class T>
void WriteRow(const T* weights, T y, T z, const T* __restrict xs, int64_t count, T* __restrict to) {
  constexpr int kPeriod = 12;  // Whole points, and whole vectors.
  T slopes[kPeriod];
  T shifts[kPeriod];
#pragma GCC unroll 12
  for (int i = 0; i < kPeriod; ++i) {
    const T* row = weights + i % kAxes * (kAxes + 1);
    slopes[i] = row[0];
    shifts[i] = funcs::RowShift<kAxes>(row, y, z);
  }
  int64_t done = 0;
  for (; done + kPeriod <= count; done += kPeriod) {
#pragma omp simd
    for (int i = 0; i < kPeriod; ++i) to[done + i] = slopes[i] * xs[done + i] + shifts[i];
  }
  for (int i = 0; done + i < count; ++i) to[done + i] = slopes[i] * xs[done + i] + shifts[i];
}

template <int kAxes, class T>
void WriteGrid(const CPUContext& ctx, const T* theta, bool align_corners, const DenseTensor& out) {
  const int64_t width = out.dims().at(-2);
  const int64_t height = out.dims().at(-3);
  const int64_t depth = kAxes == 3 ? out.dims()[1] : 1;
  const int64_t rows = out.dims()[0] * depth * height;
  const auto centre = [&](int64_t pixel, int64_t size) {
    return funcs::PixelCentre<T>(pixel, size, align_corners);
  };

  const auto write_strip = [&](int64_t strip, int64_t begin, int64_t end) {
    const int64_t first = strip * kStripColumns;
    const int64_t columns = std::min(kStripColumns, width - first);
    T xs[kStripColumns * kAxes];
    for (int64_t i = 0; i < columns; ++i)
      std::fill_n(xs + i * kAxes, kAxes, centre(first + i, width));
    FloatBlocks<T, kStripColumns * kAxes> grid(ctx, out);
    for (int64_t row = begin, plane = begin / height; row < end; ++plane) {
      const T* weights = theta + plane / depth * kAxes * (kAxes + 1);
      const T z = centre(plane % depth, depth);
      for (int64_t y = row - plane * height; y < height && row < end; ++y, ++row) {
        grid.Write((row * width + first) * kAxes, columns * kAxes, [&](T* to) {
          WriteRow<kAxes>(weights, centre(y, height), z, xs, columns * kAxes, to);
        });
      }
    }
  };

  const int64_t grain =
      CeilDiv(kGrainBytes, std::min(width, kStripColumns) * kAxes * int64_t{sizeof(T)});
  ctx.ParallelFor(CeilDiv(width, kStripColumns) * rows, grain, [&](int64_t begin, int64_t end) {
    for (int64_t strip = begin / rows; strip * rows < end; ++strip) {
      write_strip(strip, std::max<int64_t>(begin - strip * rows, 0),
                  std::min(end - strip * rows, rows));
    }
  });
}

template <class T, class Context>
void AffineGridKernel(const Context& ctx, const DenseTensor& theta, const IntArray& /*out_shape*/,
                      bool align_corners, DenseTensor* out) {
  ctx.Alloc(out);
  if (out->numel() == 0) return;
  const auto write = out->dims().at(-1) == 2 ? WriteGrid<2, T> : WriteGrid<3, T>;
  write(ctx, theta.data<T>(), align_corners, *out);
}

template <class T, class Context>
constexpr auto& AffineGridKernelFor = AffineGridKernel<ComputeType<T>, Context>;

}  // namespace
}  // namespace pten::cpu

PT_REGISTER_KERNEL(affine_grid, CPU, ALL_LAYOUT, pten::cpu::AffineGridKernelFor, pten::FloatTypes) {
  if (IsHalf(kernel_key.dtype())) kernel->InputAt(0).SetDataType(pten::DataType::FLOAT32);
}
