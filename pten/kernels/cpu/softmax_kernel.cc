// A line that fits in the cache is exponentiated and scaled there. Each segment of a longer one is
// exponentiated about its own maximum, and the factors that follow make up for the difference.
#include <algorithm>
#include <cmath>
#include <optional>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/reduce.h"
#include "pten/kernels/cpu/engine/reduce/line_grid.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/reduce/softmax-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

// A column is added term by term, so its error grows with this.
constexpr int64_t kMaxRows = 256;

// What was just written, as the input of the next loop.
LineBlock Written(LineBlock block) {
  block.input = block.output;
  block.input_stride = block.output_stride;
  return block;
}

template <class T>
class Softmax {
 public:
  Softmax(const CPUContext& ctx, const LineMap& map)
      : ctx_(ctx),
        map_(map),
        grid_(ctx, map, {.max_rows = kMaxRows}),
        by_row_(grid_.lines_are_rows()),
        exponentiate_(PT_FOR_TARGET(ctx.simd_target(), Exponentiate<T>)),
        scale_(PT_FOR_TARGET(ctx.simd_target(), ScaleLines<T>)) {}

  void Run() const {
    grid_.ForEachTile([&](int64_t tile, LineGrid::Buffer* buffer) {
      if (grid_.segments() > 1) return MapSegments(tile);
      grid_.Visit(tile, 0, {map_.input, map_.output}, buffer,
                  [&](const LineBlock& block) { MapWholeLines(block); });
    });
  }

 private:
  using LineValues = T[LineGrid::kMaxLines];

  void MapWholeLines(const LineBlock& block) const {
    alignas(kCacheLine) LineValues pivots;
    alignas(kCacheLine) LineValues sums;
    exponentiate_(block, by_row_, pivots, sums);
    for (int64_t i = 0, lines = grid_.LinesIn(block); i < lines; ++i) sums[i] = 1 / sums[i];
    scale_(Written(block), by_row_, sums);
  }

  void MapSegments(int64_t tile) const {
    const int64_t stride = grid_.max_lines();
    const int64_t count = grid_.segments() * stride;
    const Scratch<T> memory(ctx_, 2 * count);
    T* const pivots = memory.data();
    T* const sums = pivots + count;

    // A 16-bit output cannot hold the terms without rounding them, so they are computed again.
    const bool keeps_terms = !IsHalf(map_.dtype);
    int64_t lines = 0;
    grid_.ForEachSegment(tile, {map_.input, keeps_terms ? map_.output : nullptr},
                         [&](int64_t segment, const LineBlock& block) {
                           if (segment == 0) lines = grid_.LinesIn(block);
                           exponentiate_(block, by_row_, pivots + segment * stride,
                                         sums + segment * stride);
                         });
    for (int64_t i = 0; i < lines; ++i) PivotsToFactors(pivots + i, sums + i, count, stride);
    grid_.ForEachSegment(tile, {keeps_terms ? map_.output : map_.input, map_.output},
                         [&](int64_t segment, const LineBlock& block) {
                           LineValues unused;
                           if (!keeps_terms)
                             exponentiate_(block, by_row_, unused, sums + segment * stride);
                           scale_(Written(block), by_row_, pivots + segment * stride);
                         });
  }

  // For one line, whose segments are `stride` apart.
  static void PivotsToFactors(T* pivots, const T* sums, int64_t end, int64_t stride) {
    T greatest = pivots[0];
    for (int64_t i = 0; i < end; i += stride) greatest = std::max(greatest, pivots[i]);
    long double sum = 0;
    for (int64_t i = 0; i < end; i += stride) {
      pivots[i] = std::exp(pivots[i] - greatest);
      sum += pivots[i] * sums[i];
    }
    for (int64_t i = 0; i < end; i += stride) pivots[i] /= static_cast<T>(sum);
  }

  const CPUContext& ctx_;
  const LineMap& map_;
  const LineGrid grid_;
  const bool by_row_;
  void (*const exponentiate_)(const LineBlock&, bool by_row, T* pivots, T* sums);
  void (*const scale_)(const LineBlock&, bool by_row, const T* factors);
};

}  // namespace

template <class Context>
void SoftmaxKernel(const Context& ctx, const DenseTensor& x, int axis,
                   std::optional<DataType> /*dtype*/, DenseTensor* out) {
  ctx.Alloc(out);
  if (out->numel() == 0) return;
  const LineMap map(ctx, x, axis, *out);
  map.dtype == DataType::FLOAT64 ? Softmax<double>(ctx, map).Run() : Softmax<float>(ctx, map).Run();
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(softmax, CPU, ALL_LAYOUT, pten::cpu::SoftmaxKernel) {
  kernel->InputAt(0).AcceptStrides();
}
