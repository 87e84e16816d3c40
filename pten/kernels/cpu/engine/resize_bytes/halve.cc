#include "pten/kernels/cpu/engine/resize_bytes/halve.h"

#include <algorithm>

#include "pten/kernels/byte_images.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/resize_bytes/halve-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

bool HalveInRuns(const CPUContext& ctx, const funcs::ByteResize& resize, const DenseTensor& x,
                 FunctionRef<void(const PixelRun&)> take) {
  constexpr int64_t kLeastPixels = 2 * kMaxLanes;
  constexpr int64_t kMostPixels = 2048;
  constexpr int64_t kMostChannels = 4;
  const int64_t channels = x.dims()[kChannel];
  const int64_t height = resize.height.out;
  const int64_t width = resize.width.out;
  const auto halve = PT_FOR_TARGET(ctx.simd_target(), RowHalverFor)(channels);
  const bool is_packed = ByteStride(x, kChannel) == 1 && ByteStride(x, kWidth) == channels;
  if (!resize.has_whole_areas() || halve == nullptr || !is_packed || width < kLeastPixels) {
    return false;
  }
  const int64_t row_runs = CeilDiv(width, kMostPixels);
  const int64_t grain = CeilDiv(kGrainBytes, 4 * channels * std::min(width, kMostPixels));
  ctx.ParallelFor(x.dims()[kBatch] * height * row_runs, grain, [&](int64_t begin, int64_t end) {
    alignas(kCacheLine) std::byte buffer[kMostChannels * kMostPixels];
    const Patch planes = {buffer, kMostPixels, 1};
    for (int64_t i = begin; i < end; ++i) {
      const int64_t image = i / row_runs / height;
      const int64_t row = i / row_runs % height;
      const int64_t col = i % row_runs * kMostPixels;
      const int64_t count = std::min(kMostPixels, width - col);
      const int64_t repeated = std::max<int64_t>(kLeastPixels - count, 0);  // To fill a vector.
      halve(x.unchecked_data() + image * ByteStride(x, kBatch) + 2 * row * ByteStride(x, kHeight) +
                2 * (col - repeated) * channels,
            ByteStride(x, kHeight), planes, repeated + count);
      take({image, row, col, 0, planes.Sub(0, repeated), {channels, count}});
    }
  });
  return true;
}

}  // namespace pten::cpu
