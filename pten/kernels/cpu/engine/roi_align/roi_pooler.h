#pragma once

#include <cstddef>
#include <cstdint>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/cpu/engine/halves.h"
#include "pten/kernels/cpu/engine/roi_align/box_mean.h"
#include "pten/kernels/cpu/engine/roi_align/pixel_ring.h"
#include "pten/kernels/cpu/engine/roi_align/roi_plan.h"
#include "pten/kernels/cpu/engine/roi_align/transpose.h"

namespace pten::cpu {

// Fewer channels than this leave too much of a vector empty.
inline constexpr int64_t kFewChannels = 8;

// The most that a pooler will meet.
struct PoolerLimits {
  int64_t channels = 0;     // Of a block.
  int64_t width = 0;        // Of a plan.
  int64_t longest_bin = 0;  // In taps.
};

// Pools boxes into `out`, on one thread. Rows are pooled first, and then columns, a band of bins at
// a time so that what lies between the two passes stays in the cache.
template <class T>
class RoiPooler {
 public:
  static constexpr int64_t kBuffers = 3;  // Each holds a row of a box, or several short ones.

  static int64_t ScratchBytes(const RoiGeometry& geometry, const PoolerLimits& limits);

  RoiPooler(const CPUContext& ctx, const RoiGeometry& geometry, const PoolerLimits& limits,
            const DenseTensor& out);
  RoiPooler(const RoiPooler&) = delete;
  RoiPooler& operator=(const RoiPooler&) = delete;
  ~RoiPooler();

  void Pool(const ChannelBlock& block, const BoxPlan<T>& plan) const;

 private:
  using Bins = std::span<const Bin<T>>;

  void PoolInTwoPasses(const ChannelBlock& block, const BoxPlan<T>& plan) const;
  void PoolRows(const ChannelBlock& block, const BoxPlan<T>& plan, Bins rows) const;
  void PoolRowsOfPlanes(const ChannelBlock& block, const BoxPlan<T>& plan, Bins rows) const;
  void PoolColumns(int64_t channels, const BoxPlan<T>& plan, int64_t rows, const Patch& to) const;
  Patch ResultOf(const ChannelBlock& block, int64_t box, int64_t first_row) const;
  void StoreTile(Extent tile, const Patch& result) const;
  void Write(const Patch& from, const Patch& to, Extent extent) const;

  const Extent bins_;
  const int64_t image_width_;
  std::byte* const out_;
  const int64_t out_channels_;
  const int64_t element_size_;
  const bool writes_pixels_;  // And not planes.
  const bool streams_;

  const BoxMean<T> box_mean_;  // May be null.
  const TapPool<T> pool_image_, pool_band_;
  const Transposer transpose_values_, transpose_elements_;
  const RowWriter write_rows_;
  const HalfCodec halves_;

  const int64_t tile_rows_;
  const Scratch<std::byte> band_;   // [rows, width, channels], after the first pass.
  const Scratch<std::byte> tile_;   // [tile_rows_, bins_.cols, channels], after the second.
  const Scratch<std::byte> spare_;  // For transposing either.
};

}  // namespace pten::cpu
