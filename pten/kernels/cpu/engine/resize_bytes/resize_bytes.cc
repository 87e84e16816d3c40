#include "pten/kernels/cpu/engine/resize_bytes/resize_bytes.h"

#include <algorithm>
#include <cstdlib>

#include "pten/core/ceil_div.h"
#include "pten/kernels/byte_images.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/footprint.h"
#include "pten/kernels/cpu/engine/resize_bytes/halve.h"
#include "pten/kernels/cpu/engine/resize_bytes/passes.h"
#include "pten/kernels/cpu/engine/scratch_budget.h"

namespace pten::cpu {
namespace {

using funcs::ByteResize;
using funcs::ByteTaps;

// Of the 16 MiB that a kernel may take beside the size of its input.
constexpr int64_t kTableBytes = 10 << 20;
constexpr int64_t kCopyBytes = 4 << 20;

ByteImages RowsOf(const DenseTensor& image, ImageOrder order) {
  const bool planar = order == ImageOrder::kPlanar;
  return {.data = image.unchecked_data(),
          .batch = image.dims()[kBatch],
          .planes = planar ? image.dims()[kChannel] : 1,
          .channels = planar ? 1 : image.dims()[kChannel],
          .batch_stride = StrideOf(image, kBatch),
          .plane_stride = StrideOf(image, kChannel),
          .row_stride = StrideOf(image, kHeight),
          .pixel_stride = StrideOf(image, kWidth),
          .channel_stride = StrideOf(image, kChannel)};
}

// Computes the outputs from row `top` down and from column `left` on, one by one.
void ResizeUntabled(const CPUContext& ctx, const ByteResize& resize, const DenseTensor& x,
                    const DenseTensor& out, int64_t top = 0, int64_t left = 0) {
  const ByteImages from = RowsOf(x, ImageOrder::kPlanar);
  const ByteImages to = RowsOf(out, ImageOrder::kPlanar);
  const int64_t height = resize.height.out - top;
  const int64_t width = resize.width.out - left;
  const int64_t grain = CeilDiv(1 << 14, resize.height.most_taps() * resize.width.most_taps());
  ctx.ParallelFor(to.count() * height * width, grain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t image = i / width / height;
      const int64_t row = top + i / width % height;
      const int64_t column = left + i % width;
      const auto at = [&, pixels = from.image(image)](int64_t h, int64_t w) {
        return static_cast<uint8_t>(pixels[h * from.row_stride + w * from.pixel_stride]);
      };
      to.image(image)[row * to.row_stride + column * to.pixel_stride] =
          std::byte{funcs::ResizedByte(resize, ByteTaps(resize.height, row),
                                       ByteTaps(resize.width, column), at)};
    }
  });
}

// `spare` is the scratch space that it may take beyond kTableBytes.
void ResizeAsItLies(const CPUContext& ctx, const ByteResize& resize, const DenseTensor& x,
                    const DenseTensor& out, int64_t spare) {
  const int64_t budget = kTableBytes + std::max<int64_t>(spare, 0);
  // The passes sum an area in float32, which is exact up to 2^24.
  const bool would_round =
      resize.has_whole_areas() && resize.height.ratio * resize.width.ratio > 1 << 16;
  if (would_round || LeastBudget(resize) > budget) return ResizeUntabled(ctx, resize, x, out);
  FilterAndBlend(ctx, resize, RowsOf(x, OrderOf(out)), BytesOf(x), RowsOf(out, OrderOf(out)),
                 budget);
  if (funcs::EndsInACutArea(resize.height))
    ResizeUntabled(ctx, resize, x, out, resize.height.out - 1, 0);
  if (funcs::EndsInACutArea(resize.width))
    ResizeUntabled(ctx, resize, x, out, 0, resize.width.out - 1);
}

// The passes follow any strides, but are slow if the neighbours in a row are far apart. It is then
// cheaper to transpose whichever of the two tensors is smaller.
void Resize(const CPUContext& ctx, const ByteResize& resize, const DenseTensor& x,
            const DenseTensor& out, int64_t spare) {
  const auto suits = [&](ImageOrder order) {
    if (order == ImageOrder::kInterleaved) return std::abs(StrideOf(x, kChannel)) <= 1;
    const bool spreads = resize.width.ratio <= 1 || x.dims()[kChannel] == 1;
    return std::abs(StrideOf(x, kWidth)) <= (spreads ? 4 : 1);
  };
  const ImageOrder order = OrderOf(out);
  const ImageOrder other =
      order == ImageOrder::kPlanar ? ImageOrder::kInterleaved : ImageOrder::kPlanar;
  if (suits(order)) return ResizeAsItLies(ctx, resize, x, out, spare);

  const int64_t largest_copy = std::min(x.numel(), spare + kCopyBytes);
  if (out.numel() <= largest_copy && out.dims()[kChannel] > 1 && suits(other)) {
    const DenseTensor resized = NewImages(ctx, out.dims(), other);
    ResizeAsItLies(ctx, resize, x, resized, spare - resized.numel());
    return Copy(ctx, resized, out);
  }
  const bool skips_most =
      x.numel() / resize.height.most_taps() / resize.width.most_taps() > out.numel();
  if (skips_most || x.numel() > largest_copy) return ResizeAsItLies(ctx, resize, x, out, spare);
  const DenseTensor packed = NewImages(ctx, x.dims(), order);
  Copy(ctx, x, packed);
  ResizeAsItLies(ctx, resize, packed, out, spare - packed.numel());
}

}  // namespace

bool ResizeBytes(const CPUContext& ctx, const DenseTensor& x, const InterpolateOptions& options,
                 const DenseTensor& out) {
  const auto passes = [&](const CPUContext& /*ctx*/, const ByteResize& resize,
                          const DenseTensor& from, const DenseTensor& to) {
    // If the rows are blended first, an image lies between the two passes.
    int64_t spare = StoredBytes(x);
    if (from.Holder() != x.Holder()) spare -= from.numel();
    if (to.Holder() != out.Holder()) spare -= to.numel();
    Resize(ctx, resize, from, to, spare);
  };
  return ResizeBytesWith(passes, ctx, x, options, out);
}

void ResizeBytesInRuns(const CPUContext& ctx, const ByteResize& resize, const DenseTensor& x,
                       FunctionRef<void(const PixelRun&)> take) {
  if (HalveInRuns(ctx, resize, x, take)) return;
  constexpr int64_t kMostInterleaved = 1024;  // A strip holds whole pixels.
  const bool interleaves =
      std::abs(StrideOf(x, kChannel)) == 1 && x.dims()[kChannel] <= kMostInterleaved;
  const ByteImages rows = RowsOf(x, interleaves ? ImageOrder::kInterleaved : ImageOrder::kPlanar);
  const auto sink = [&](int64_t i, int64_t row, int64_t first, std::span<std::byte> bytes) {
    take({.image = i / rows.planes,
          .row = row,
          .col = first / rows.channels,
          .channel = i % rows.planes,
          .pixels = {bytes.data(), 1, rows.channels},
          .extent = {rows.channels, std::ssize(bytes) / rows.channels}});
  };
  FilterAndBlend(ctx, resize, rows, BytesOf(x), RowSink(sink), kTableBytes);
}

}  // namespace pten::cpu
