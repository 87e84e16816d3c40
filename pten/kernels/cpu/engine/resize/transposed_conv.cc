// Each output blends the 2 x 2 inputs around it. Which weights it uses depends on its phase, its
// padded index modulo the scale, so they repeat along a row and a vector of them is one load.
#include "pten/kernels/cpu/engine/resize/transposed_conv.h"

#include <algorithm>

#include "pten/kernels/cpu/engine/resize/blend_conversion.h"
#include "pten/kernels/cpu/engine/scratch_budget.h"
#include "pten/kernels/cpu/engine/tiles.h"
#include "pten/kernels/funcs/transposed_taps.h"
#include "pten/kernels/views.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/resize/transposed_conv-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

constexpr int64_t kTileOutputs = 1 << 15;

// Bounds the scratch space: a frame makes a plane of one pixel into nine.
constexpr int64_t kMaxTileInputs = 1 << 11;

// Tables by phase. They run on for a vector past the last phase, so that a load can begin at any.
template <class T>
class PhaseTables {
 public:
  using Index = hwy::MakeSigned<T>;

  PhaseTables(const CPUContext& ctx, int64_t scale)
      : scale_(scale),
        taps_{scale},
        pixels_(ctx.allocator(), {DataTypeOf<Index>(), {2, length()}}),
        weights_(ctx.allocator(), {DataTypeOf<T>(), {4, length()}}) {
    auto* pixels = pixels_.data<Index>();
    for (int64_t t = 0; t < length(); ++t) {
      pixels[t] = static_cast<Index>(t / scale);
      pixels[length() + t] = HasEarlierTap(t % scale) ? -1 : 0;
    }
  }

  int64_t length() const { return scale_ + kMaxLanes; }

  bool HasEarlierTap(int64_t phase) const { return taps_.HasEarlierTap(phase); }

  // How many pixels further on each lane reads, and then a mask for HasEarlierTap.
  const Index* pixels() const { return pixels_.data<Index>(); }

  // For the rows of one phase: above left, above right, below left and below right.
  template <class Element>
  const T* WeightsFor(const Element* kernel, const DDim& strides, int64_t row_phase) {
    const int64_t side = taps_.side();
    auto* table = weights_.data<T>();
    for (const int64_t y : {row_phase + scale_, row_phase}) {
      for (const int64_t x : {scale_, int64_t{0}}) {
        for (int64_t t = 0; t < scale_; ++t) {
          const bool is_inside = y < side && x + t < side;
          table[t] = is_inside ? static_cast<T>(kernel[y * strides[2] + (x + t) * strides[3]]) : 0;
        }
        for (int64_t t = 0, phase = 0; t < kMaxLanes; ++t) {
          table[scale_ + t] = table[phase];
          if (++phase == scale_) phase = 0;
        }
        table += length();
      }
    }
    return table - 4 * length();
  }

 private:
  int64_t scale_;
  funcs::TransposedTaps<int64_t> taps_;
  DenseTensor pixels_, weights_;
};

// The box of `x` with a frame of one pixel, which is zero outside `x`. A row of zeros follows.
template <class T>
DenseTensor Framed(const CPUContext& ctx, const DenseTensor& x, DDim first, DDim dims) {
  const DDim framed_dims = {dims[0], dims[1], dims[2] + 2, dims[3] + 2};
  const int64_t size = product(framed_dims) + framed_dims[3] + kMaxLanes;
  DenseTensor framed(ctx.allocator(), {DataTypeOf<T>(), {size}});
  std::fill_n(framed.data<T>(), size, 0);
  framed.Resize(framed_dims);
  DDim margin = {0, 0, 0, 0};
  for (const int axis : {2, 3}) {
    const int64_t end = std::min(first[axis] + dims[axis] + 1, x.dims()[axis]);
    margin[axis] = first[axis] == 0 ? 1 : 0;
    first[axis] -= 1 - margin[axis];
    dims[axis] = end - first[axis];
  }
  ToBlendType(ctx, Box(x, first, dims), Box(framed, margin, dims));
  return framed;
}

template <class Element, class T = ComputeType<Element>>
void ConvolveTile(const CPUContext& ctx, const DenseTensor& framed, const DenseTensor& kernels,
                  int64_t scale, const DenseTensor& to) {
  PhaseTables<T> tables(ctx, scale);
  const auto convolve = PT_FOR_TARGET(ctx.simd_target(), ConvolveRow<Element>);
  const auto* pixels = tables.pixels();
  const T* const input = framed.data<T>();
  const T* const zeros = input + framed.numel();
  auto* const output = to.strided_data<Element>();
  const DDim& from = framed.strides();
  for (int64_t c = 0; c < to.dims()[1]; ++c) {
    const Element* kernel = kernels.strided_data<Element>() + c * kernels.strides()[0];
    for (int64_t first_row = 0; first_row < scale; ++first_row) {
      const int64_t phase = (first_row + scale / 2) % scale;
      const T* weights = tables.WeightsFor(kernel, kernels.strides(), phase);
      for (int64_t n = 0; n < to.dims()[0]; ++n) {
        const T* above = input + n * from[0] + c * from[1] + (phase < first_row ? from[2] : 0);
        Element* plane = output + n * to.strides()[0] + c * to.strides()[1];
        for (int64_t y = first_row; y < to.dims()[2]; y += scale, above += from[2]) {
          convolve(tables.HasEarlierTap(phase) ? above : zeros, above + from[2], pixels, weights,
                   tables.length(), scale, plane + y * to.strides()[2], to.dims()[3]);
        }
      }
    }
  }
}

template <class Element>
void UpsampleTile(const CPUContext& ctx, const DenseTensor& x, const DenseTensor& weight,
                  int64_t scale, const DenseTensor& out, BoxGrid::Cell tile) {
  auto& [first, dims] = tile;
  const DenseTensor framed = Framed<ComputeType<Element>>(ctx, x, first, dims);
  for (const int axis : {2, 3}) first[axis] *= scale, dims[axis] *= scale;
  ConvolveTile<Element>(ctx, framed, Narrow(weight, 0, first[1], dims[1]), scale,
                        Box(out, first, dims));
}

}  // namespace

void UpsampleByWeight(const CPUContext& ctx, const DenseTensor& x, const DenseTensor& weight,
                      int64_t scale, const DenseTensor& out) {
  auto* upsample = UpsampleTile<float>;
  if (x.dtype() == DataType::FLOAT64) upsample = UpsampleTile<double>;
  if (x.dtype() == DataType::FLOAT16) upsample = UpsampleTile<float16>;
  if (x.dtype() == DataType::BFLOAT16) upsample = UpsampleTile<bfloat16>;
  const int64_t pixels = std::min(kTileOutputs / scale / scale, kMaxTileInputs);
  const BoxGrid tiles(x.dims(), InnermostBox(x.dims(), pixels));
  ctx.ParallelFor(tiles.size(), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) upsample(ctx, x, weight, scale, out, tiles[i]);
  });
}

}  // namespace pten::cpu
