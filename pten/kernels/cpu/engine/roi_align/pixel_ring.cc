#include "pten/kernels/cpu/engine/roi_align/pixel_ring.h"

#include "pten/kernels/cpu/engine/prefetch.h"

namespace pten::cpu {
namespace {

// The hardware does not keep ahead of so many planes, and drops prefetches that come in crowds. So
// each short piece of the planes asks for one a little further on.
constexpr int64_t kPiecePixels = 32;
constexpr int64_t kPrefetchBytes = 384;

}  // namespace

PixelRing::PixelRing(const CPUContext& ctx, int64_t bytes, int64_t width, int64_t element_size)
    : memory_(ctx, bytes),
      width_(width),
      element_size_(element_size),
      transpose_(TransposerFor(ctx.simd_target(), element_size)),
      copy_(PatchCopierFor(ctx.simd_target(), static_cast<size_t>(element_size))) {}

ChannelBlock PixelRing::Start(const ChannelBlock& planes, int64_t rows, int64_t first_row) {
  const int64_t pixel_bytes = planes.channels * element_size_;
  planes_ = planes;
  pixels_ = {memory_.data(), width_ * pixel_bytes, pixel_bytes};
  rows_ = rows;
  next_row_ = first_row;
  return {pixels_, element_size_, planes.first_channel, planes.channels};
}

void PixelRing::AdvanceTo(int64_t end_row) {
  for (; next_row_ < end_row; ++next_row_) Pack(next_row_);
}

void PixelRing::Pack(int64_t row) const {
  const Patch from = {planes_.pixels.at(row), planes_.channel_stride, planes_.pixels.col_stride};
  const Patch to = {pixels_.at(row % rows_), pixels_.col_stride, element_size_};
  const int64_t channels = planes_.channels;
  for (int64_t col = 0, count = 0; col < width_; col += count) {
    count = width_ - col < 2 * kPiecePixels ? width_ - col : kPiecePixels;
    if (from.col_stride != element_size_) {
      copy_(Transposed(from).Sub(col, 0), to.Sub(col, 0), {count, channels});
      continue;
    }
    for (int64_t i = 0; i < count * element_size_; i += kCacheLine) {
      for (int64_t c = 0; c < channels; ++c) Prefetch(from.at(c, col), kPrefetchBytes + i);
    }
    transpose_(from.Sub(0, col), to.Sub(col, 0), {channels, count});
  }
}

}  // namespace pten::cpu
