#pragma once

#include <cstddef>
#include <cstdint>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/halves.h"
#include "pten/kernels/cpu/engine/roi_align/roi_plan.h"

namespace pten::cpu {

// Fewer channels than this leave too much of a vector empty.
inline constexpr int64_t kFewChannels = 8;

// Some channels of one image. Strides are in bytes.
struct ChannelBlock {
  Patch pixels;
  int64_t channel_stride;
  int64_t first_channel;  // In the result.
  int64_t channels;
};

// Pools boxes from one block into `out`, on one thread. Rows are pooled first, and then columns,
// a band of bins at a time so that what lies between the two passes stays in the cache.
template <class T>
class RoiPooler {
 public:
  RoiPooler(const CPUContext& ctx, const RoiGeometry& geometry, const ChannelBlock& block,
            std::span<const BoxPlan<T>> plans, const DenseTensor& out);

  void Run() const;

 private:
  using Bins = std::span<const Bin<T>>;

  void PoolBox(const BoxPlan<T>& plan) const;
  void PoolRows(const BoxPlan<T>& plan, Bins rows) const;
  void PoolRowsOfPlanes(const BoxPlan<T>& plan, Bins rows) const;
  void PoolColumns(const BoxPlan<T>& plan, int64_t rows, std::byte* to) const;
  void Store(int64_t box, int64_t first_row, int64_t rows) const;
  void Write(Patch from, Patch to, Extent extent) const;

  const ChannelBlock block_;
  const std::span<const BoxPlan<T>> plans_;
  const Extent bins_;
  const int64_t element_size_;
  const int64_t pixel_bytes_;  // In T.
  const DenseTensor& out_;
  const bool streams_;

  const TapPool<T> pool_image_, pool_band_;
  const PatchCopier copy_values_, copy_elements_;
  const RowStreamer stream_;
  const HalfCodec halves_;

  const int64_t tile_rows_;
  const Scratch<std::byte> band_;   // [rows, width, channels], after the first pass.
  const Scratch<std::byte> tile_;   // [tile_rows_, bins_.cols, channels], after the second.
  const Scratch<std::byte> spare_;  // For transposing either.
};

}  // namespace pten::cpu
