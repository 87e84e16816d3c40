#include "pten/kernels/cpu/engine/roi_align/roi_pooler.h"

#include <algorithm>
#include <utility>

#include "pten/kernels/cpu/engine/row_gather.h"

namespace pten::cpu {
namespace {

constexpr int64_t kBandBytes = 24 << 10;
constexpr int64_t kResultTileBytes = 128 << 10;

template <class T>
int64_t MaxOf(std::span<const BoxPlan<T>> plans, int64_t BoxPlan<T>::*field) {
  return (*std::ranges::max_element(plans, {}, field)).*field;
}

// Rounded down to whole vectors where it can be, because transpositions have slow tails.
int64_t RowsThatFit(int64_t bytes, int64_t row_bytes, int64_t rows) {
  constexpr int64_t kMultiple = 8;
  const int64_t fit = std::max<int64_t>(bytes / row_bytes, 1);
  if (fit >= rows) return rows;
  return fit < kMultiple ? fit : fit / kMultiple * kMultiple;
}

// A patch of any size, in pieces that the copier can take.
void CopyInPieces(PatchCopier copy, Patch from, Patch to, Extent extent) {
  constexpr int64_t kLeastRows = 16;
  const int64_t capacity = kTileBytes / to.col_stride;
  const int64_t cols = std::min(extent.cols, capacity / std::min(extent.rows, kLeastRows));
  const int64_t rows = capacity / cols;
  for (int64_t row = 0; row < extent.rows; row += rows) {
    for (int64_t col = 0; col < extent.cols; col += cols) {
      copy(from.Sub(row, col), to.Sub(row, col),
           {std::min(rows, extent.rows - row), std::min(cols, extent.cols - col)});
    }
  }
}

// From one packed matrix, which has `extent`, to another.
void Transpose(PatchCopier copy, int64_t size, std::byte* from, std::byte* to, Extent extent) {
  if (extent.rows == 0 || extent.cols == 0) return;
  CopyInPieces(copy, {from, size, extent.cols * size}, {to, extent.rows * size, size},
               {extent.cols, extent.rows});
}

}  // namespace

template <class T>
RoiPooler<T>::RoiPooler(const CPUContext& ctx, const RoiGeometry& geometry,
                        const ChannelBlock& block, std::span<const BoxPlan<T>> plans,
                        const DenseTensor& out)
    : block_(block),
      plans_(plans),
      bins_{geometry.rows.bins, geometry.cols.bins},
      element_size_(ElementSize(out.dtype())),
      pixel_bytes_(block.channels * int64_t{sizeof(T)}),
      out_(out),
      streams_(out.numel() * element_size_ >= kStreamingBytes),
      pool_image_(ctx.simd_target(), out.dtype(), geometry.takes_max,
                  MaxOf(plans, &BoxPlan<T>::longest_bin)),
      pool_band_(ctx.simd_target(), DataTypeOf<T>(), geometry.takes_max,
                 MaxOf(plans, &BoxPlan<T>::longest_bin)),
      copy_values_(PatchCopierFor(ctx.simd_target(), sizeof(T))),
      copy_elements_(PatchCopierFor(ctx.simd_target(), SizeOf(out.dtype()))),
      stream_(RowStreamerFor(ctx.simd_target())),
      halves_(HalfCodecFor(ctx.simd_target(), out.dtype())),
      tile_rows_(RowsThatFit(kResultTileBytes, bins_.cols * pixel_bytes_, bins_.rows)),
      band_(ctx, std::max(kBandBytes,
                          std::max(MaxOf(plans, &BoxPlan<T>::width), bins_.cols) * pixel_bytes_)),
      tile_(ctx, tile_rows_ * bins_.cols * pixel_bytes_),
      spare_(ctx, std::max(std::ssize(band_), std::ssize(tile_))) {}

template <class T>
void RoiPooler<T>::Run() const {
  for (const BoxPlan<T>& plan : plans_) PoolBox(plan);
  if (streams_) FinishStreaming();
}

template <class T>
void RoiPooler<T>::PoolBox(const BoxPlan<T>& plan) const {
  const int64_t band_rows =
      RowsThatFit(kBandBytes, std::max(plan.width, bins_.cols) * pixel_bytes_, tile_rows_);
  for (int64_t top = 0; top < bins_.rows; top += tile_rows_) {
    const int64_t tile_rows = std::min(tile_rows_, bins_.rows - top);
    for (int64_t row = 0; row < tile_rows; row += band_rows) {
      const int64_t rows = std::min(band_rows, tile_rows - row);
      const Bins bins(plan.rows.data() + top + row, static_cast<size_t>(rows));
      block_.channel_stride == element_size_ ? PoolRows(plan, bins) : PoolRowsOfPlanes(plan, bins);
      PoolColumns(plan, rows, tile_.data() + row * bins_.cols * pixel_bytes_);
    }
    Store(plan.box, top, tile_rows);
  }
}

// Vectors lie along the channels, and run on into the next pixel where that is adjacent.
template <class T>
void RoiPooler<T>::PoolRows(const BoxPlan<T>& plan, Bins rows) const {
  const bool pixels_adjoin = block_.pixels.col_stride == block_.channels * element_size_;
  Patch band = {band_.data(), plan.width * pixel_bytes_, pixel_bytes_};
  for (const auto [first, count] : plan.spans) {
    pool_image_(rows, block_.pixels.Sub(0, first), band,
                pixels_adjoin ? Runs{1, count * block_.channels} : Runs{count, block_.channels});
    band = band.Sub(0, count);
  }
}

// Vectors lie along the rows of each plane, and what has been pooled is transposed.
template <class T>
void RoiPooler<T>::PoolRowsOfPlanes(const BoxPlan<T>& plan, Bins rows) const {
  constexpr int64_t kSize = sizeof(T);
  const int64_t pixels = std::ssize(rows) * plan.width;
  Patch planes = {spare_.data(), plan.width * kSize, pixels * kSize};
  for (const auto [first, count] : plan.spans) {
    const int64_t length = block_.pixels.col_stride == element_size_ ? count : 1;
    for (int64_t col = first; col < first + count; col += length) {
      const Patch image = {block_.pixels.at(0, col), block_.pixels.row_stride,
                           block_.channel_stride};
      pool_image_(rows, image, planes, {block_.channels, length});
      planes.data += length * kSize;
    }
  }
  Transpose(copy_values_, kSize, spare_.data(), band_.data(), {block_.channels, pixels});
}

// Vectors lie along the channels. If those are few, a transposition brings in the rows as well.
template <class T>
void RoiPooler<T>::PoolColumns(const BoxPlan<T>& plan, int64_t rows, std::byte* to) const {
  const int64_t channels = block_.channels;
  if (channels >= kFewChannels) {
    return pool_band_(plan.cols, {band_.data(), pixel_bytes_, plan.width * pixel_bytes_},
                      {to, pixel_bytes_, bins_.cols * pixel_bytes_}, {rows, channels});
  }
  Transpose(copy_values_, sizeof(T), band_.data(), spare_.data(), {rows, plan.width * channels});
  pool_band_(plan.cols, {spare_.data(), rows * pixel_bytes_}, {band_.data(), rows * pixel_bytes_},
             {1, rows * channels});
  Transpose(copy_values_, sizeof(T), band_.data(), to, {bins_.cols * channels, rows});
}

template <class T>
void RoiPooler<T>::Store(int64_t box, int64_t first_row, int64_t rows) const {
  const int64_t size = element_size_;
  const int64_t pixels = rows * bins_.cols;
  std::byte* tile = tile_.data();
  std::byte* spare = spare_.data();
  if (halves_.narrow != nullptr) {
    halves_.narrow(reinterpret_cast<float*>(tile), reinterpret_cast<uint16_t*>(spare),
                   pixels * block_.channels);
    std::swap(tile, spare);
  }

  const int64_t plane_size = bins_.rows * bins_.cols;
  const int64_t box_size = out_.numel() / out_.dims()[0];
  std::byte* result = out_.unchecked_data() + box * box_size * size;
  if (IsChannelsLast(out_.layout())) {
    const Patch target = {result, out_.dims()[3] * size, size};
    return Write({tile, block_.channels * size, size},
                 target.Sub(first_row * bins_.cols, block_.first_channel),
                 {pixels, block_.channels});
  }
  const Patch planes = {tile, size, block_.channels * size};
  const Patch target =
      Patch{result, plane_size * size, size}.Sub(block_.first_channel, first_row * bins_.cols);
  if (!streams_) return CopyInPieces(copy_elements_, planes, target, {block_.channels, pixels});
  Transpose(copy_elements_, size, tile, spare, {pixels, block_.channels});
  Write({spare, pixels * size, size}, target, {block_.channels, pixels});
}

// `from` is packed, and so are the rows of `to`.
template <class T>
void RoiPooler<T>::Write(Patch from, Patch to, Extent extent) const {
  if (to.row_stride == from.row_stride) extent = {1, extent.rows * extent.cols};
  if (streams_) return stream_(from, to, extent.rows, extent.cols * element_size_);
  CopyInPieces(copy_elements_, from, to, extent);
}

template class RoiPooler<float>;
template class RoiPooler<double>;

}  // namespace pten::cpu
