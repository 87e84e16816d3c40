#include "pten/kernels/cpu/engine/roi_align/roi_pooler.h"

#include <algorithm>
#include <utility>

#include "pten/kernels/cpu/engine/streaming.h"

namespace pten::cpu {
namespace {

constexpr int64_t kBandBytes = 20 << 10;
constexpr int64_t kResultTileBytes = 64 << 10;

// Rounded down to whole vectors where it can be, which suits the transpositions.
int64_t RowsThatFit(int64_t bytes, int64_t row_bytes, int64_t rows) {
  constexpr int64_t kMultiple = 8;
  if (rows * row_bytes <= bytes) return rows;
  const int64_t fit = std::max<int64_t>(bytes / row_bytes, 1);
  return fit < kMultiple ? fit : fit / kMultiple * kMultiple;
}

template <class T>
int64_t BandBytes(const RoiGeometry& geometry, const PoolerLimits& limits) {
  const int64_t width = std::max(limits.width, geometry.cols.bins);
  return std::max(kBandBytes, width * limits.channels * int64_t{sizeof(T)});
}

// From one packed matrix, which has `extent`, to another.
void Transpose(Transposer transpose, int64_t size, std::byte* from, std::byte* to, Extent extent) {
  transpose({from, extent.cols * size}, {to, extent.rows * size}, extent);
}

}  // namespace

template <class T>
int64_t RoiPooler<T>::ScratchBytes(const RoiGeometry& geometry, const PoolerLimits& limits) {
  return kBuffers * std::max(BandBytes<T>(geometry, limits), kResultTileBytes) +
         limits.channels * kCacheLine;
}

template <class T>
RoiPooler<T>::RoiPooler(const CPUContext& ctx, const RoiGeometry& geometry,
                        const PoolerLimits& limits, const DenseTensor& out)
    : bins_{geometry.rows.bins, geometry.cols.bins},
      image_width_(geometry.cols.pixels),
      out_(out.unchecked_data()),
      out_channels_(out.dims()[IsChannelsLast(out.layout()) ? 3 : 1]),
      element_size_(ElementSize(out.dtype())),
      writes_pixels_(IsChannelsLast(out.layout())),
      streams_(IsWorthStreaming(ctx, out, {})),
      box_mean_(geometry.takes_max ? nullptr : BoxMeanFor<T>(ctx.simd_target(), out.dtype())),
      pool_image_(ctx.simd_target(), out.dtype(), geometry.takes_max, limits.longest_bin),
      pool_band_(ctx.simd_target(), DataTypeOf<T>(), geometry.takes_max, limits.longest_bin),
      transpose_values_(TransposerFor(ctx.simd_target(), sizeof(T))),
      transpose_elements_(TransposerFor(ctx.simd_target(), element_size_)),
      write_rows_(RowWriterFor(ctx.simd_target(), streams_)),
      halves_(HalfCodecFor(ctx.simd_target(), out.dtype())),
      tile_rows_(RowsThatFit(kResultTileBytes, bins_.cols * limits.channels * int64_t{sizeof(T)},
                             bins_.rows)),
      band_(ctx, BandBytes<T>(geometry, limits)),
      tile_(ctx, tile_rows_ * bins_.cols * limits.channels * int64_t{sizeof(T)}),
      spare_(ctx, std::max(std::ssize(band_), std::ssize(tile_)) + limits.channels * kCacheLine) {}

template <class T>
RoiPooler<T>::~RoiPooler() {
  if (streams_) FinishStreaming();
}

template <class T>
void RoiPooler<T>::Pool(const ChannelBlock& block, const BoxPlan<T>& plan) const {
  const bool suits_one_pass = box_mean_ != nullptr && writes_pixels_ &&
                              block.channels >= kManyChannels &&
                              block.channel_stride == element_size_ && plan.spans.size() == 1 &&
                              plan.longest_bin <= kMaxRunningSum;
  if (!suits_one_pass) return PoolInTwoPasses(block, plan);
  const Patch result = ResultOf(block, plan.box, 0);
  box_mean_(plan, block.pixels.Sub(0, plan.spans[0].first), block.channels, result,
            streams_ && result.row_stride % kCacheLine == 0 && BytesToCacheLine(result.data) == 0);
}

template <class T>
void RoiPooler<T>::PoolInTwoPasses(const ChannelBlock& block, const BoxPlan<T>& plan) const {
  const int64_t pixel_bytes = block.channels * int64_t{sizeof(T)};
  const int64_t band_rows =
      RowsThatFit(kBandBytes, std::max(plan.width, bins_.cols) * pixel_bytes, tile_rows_);
  for (int64_t top = 0; top < bins_.rows; top += tile_rows_) {
    const int64_t tile_rows = std::min(tile_rows_, bins_.rows - top);
    const Patch result = ResultOf(block, plan.box, top);
    const bool skips_tile = !streams_ && halves_.narrow == nullptr &&
                            (writes_pixels_ ? block.channels >= kFewChannels : block.channels == 1);
    const int64_t stride = skips_tile ? result.row_stride : pixel_bytes;
    const Patch tile = {skips_tile ? result.data : tile_.data(), bins_.cols * stride, stride};
    for (int64_t row = 0; row < tile_rows; row += band_rows) {
      const int64_t rows = std::min(band_rows, tile_rows - row);
      const Bins bins(plan.rows.data() + top + row, static_cast<size_t>(rows));
      block.channel_stride == element_size_ ? PoolRows(block, plan, bins)
                                            : PoolRowsOfPlanes(block, plan, bins);
      PoolColumns(block.channels, plan, rows, tile.Sub(row, 0));
    }
    if (!skips_tile) StoreTile({tile_rows * bins_.cols, block.channels}, result);
  }
}

// Vectors lie along the channels, and run on into the next pixel where that is adjacent.
template <class T>
void RoiPooler<T>::PoolRows(const ChannelBlock& block, const BoxPlan<T>& plan, Bins rows) const {
  const int64_t pixel_bytes = block.channels * int64_t{sizeof(T)};
  const bool pixels_adjoin = block.pixels.col_stride == block.channels * element_size_;
  std::byte* target = band_.data();
  for (const auto [first, count] : plan.spans) {
    pool_image_(
        rows, block.pixels.Sub(0, first), {target, plan.width * pixel_bytes, pixel_bytes},
        pixels_adjoin ? PackedRuns{1, count * block.channels} : PackedRuns{count, block.channels});
    target += count * pixel_bytes;
  }
}

// Vectors lie along the rows of each plane, and what has been pooled is transposed.
template <class T>
void RoiPooler<T>::PoolRowsOfPlanes(const ChannelBlock& block, const BoxPlan<T>& plan,
                                    Bins rows) const {
  constexpr int64_t kSize = sizeof(T);
  const int64_t pixels = std::ssize(rows) * plan.width;
  constexpr int64_t kLine = kCacheLine / kSize;
  const bool rows_are_packed = block.pixels.col_stride == element_size_;
  const int64_t plane_stride = (pixels + kLine) * kSize;
  std::byte* target = spare_.data();
  for (const auto [first, count] : plan.spans) {
    const int64_t length = rows_are_packed ? count : 1;
    // A narrow box fills a vector with the pixels beside it. The next row overwrites those.
    const bool widens = length == plan.width && rows_are_packed && first + kLine <= image_width_;
    for (int64_t col = first; col < first + count; col += length, target += length * kSize) {
      pool_image_(rows, {block.pixels.at(0, col), block.pixels.row_stride, block.channel_stride},
                  {target, plan.width * kSize, plane_stride},
                  {block.channels, widens ? std::max(length, kLine) : length});
    }
  }
  transpose_values_({spare_.data(), plane_stride}, {band_.data(), block.channels * kSize},
                    {block.channels, pixels});
}

// Vectors lie along the channels. If those are few, a transposition brings in the rows as well, and
// `to` must be packed.
template <class T>
void RoiPooler<T>::PoolColumns(int64_t channels, const BoxPlan<T>& plan, int64_t rows,
                               const Patch& to) const {
  constexpr int64_t kSize = sizeof(T);
  const int64_t pixel_bytes = channels * kSize;
  if (channels >= kFewChannels) {
    return pool_band_(plan.cols, {band_.data(), pixel_bytes, plan.width * pixel_bytes},
                      Transposed(to), {rows, channels});
  }
  Transpose(transpose_values_, kSize, band_.data(), spare_.data(), {rows, plan.width * channels});
  pool_band_(plan.cols, {spare_.data(), rows * pixel_bytes}, {band_.data(), rows * pixel_bytes},
             {1, rows * channels});
  Transpose(transpose_values_, kSize, band_.data(), to.data, {bins_.cols * channels, rows});
}

// The rows of the patch are bins, and its columns are channels.
template <class T>
Patch RoiPooler<T>::ResultOf(const ChannelBlock& block, int64_t box, int64_t first_row) const {
  const int64_t plane_bytes = bins_.rows * bins_.cols * element_size_;
  std::byte* data = out_ + box * out_channels_ * plane_bytes;
  const Patch result = writes_pixels_ ? Patch{data, out_channels_ * element_size_, element_size_}
                                      : Patch{data, element_size_, plane_bytes};
  return result.Sub(first_row * bins_.cols, block.first_channel);
}

template <class T>
void RoiPooler<T>::StoreTile(Extent tile, const Patch& result) const {
  const int64_t size = element_size_;
  Patch pixels = {tile_.data(), tile.cols * size};
  std::byte* spare = spare_.data();
  if (halves_.narrow != nullptr) {
    halves_.narrow(reinterpret_cast<float*>(pixels.data), reinterpret_cast<uint16_t*>(spare),
                   tile.rows * tile.cols);
    std::swap(pixels.data, spare);
  }
  if (writes_pixels_ || tile.cols == 1) return Write(pixels, result, tile);
  if (!streams_) return transpose_elements_(pixels, Transposed(result), tile);
  // The band is done with, and still in the cache.
  const bool fits_band = tile.rows * tile.cols * size <= std::ssize(band_);
  const Patch planes = {fits_band ? band_.data() : spare, tile.rows * size};
  transpose_elements_(pixels, planes, tile);
  Write(planes, Transposed(result), {tile.cols, tile.rows});
}

// `from` is packed, and so are the rows of `to`.
template <class T>
void RoiPooler<T>::Write(const Patch& from, const Patch& to, Extent extent) const {
  if (to.row_stride == from.row_stride) extent = {1, extent.rows * extent.cols};
  write_rows_(from, to, extent.rows, extent.cols * element_size_);
}

template class RoiPooler<float>;
template class RoiPooler<double>;

}  // namespace pten::cpu
