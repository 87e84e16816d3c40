// The result is cut into tiles, and each is finished, from all the bands that it meets, while it is
// in the cache. So threads share the work evenly, however many and unequal the inputs are.
#include "pten/kernels/cpu/engine/join.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/streamed_copy.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/join-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

// A band should give a tile at least this much at a time, to repay the call.
constexpr int64_t kLeastPatchBytes = 256;

// A matrix, cut into tiles in row-major order.
class Tiling {
 public:
  Tiling(Extent whole, Extent tile)
      : whole_(whole), tile_(tile), across_(CeilDiv(whole.cols, tile.cols)) {}

  int64_t size() const { return across_ * CeilDiv(whole_.rows, tile_.rows); }

  // Each element is read and written.
  int64_t grain(int64_t element_size) const {
    return CeilDiv(kGrainBytes, 2 * tile_.rows * tile_.cols * element_size);
  }

  // Calls `visit(top, left, extent)`.
  void ForEach(int64_t begin, int64_t end, const auto& visit) const {
    for (int64_t t = begin; t < end; ++t) {
      const int64_t top = t / across_ * tile_.rows;
      const int64_t left = t % across_ * tile_.cols;
      visit(top, left,
            Extent{std::min(tile_.rows, whole_.rows - top),
                   std::min(tile_.cols, whole_.cols - left)});
    }
  }

 private:
  Extent whole_, tile_;
  int64_t across_;
};

// Whether each row of a band can move as one element, of at most `most_bytes`.
bool HasWordRows(const Band& band, int64_t cols, int64_t size, int64_t most_bytes) {
  const int64_t bytes = cols * size;
  return band.col_stride == size && bytes <= most_bytes &&
         std::has_single_bit(static_cast<uint64_t>(bytes));
}

// Bands of one small word each, such as the columns of boxes or the planes of an image. Moving them
// one by one would take a store for each word.
bool AreEqualWords(const JoinPlan& plan, int64_t size) {
  const int64_t cols = plan.bands[0].cols;
  return plan.bands.size() > 1 && plan.rows * cols * size >= kCacheLine &&
         std::ranges::all_of(plan.bands, [&](const Band& band) {
           return band.data != nullptr && band.cols == cols && HasWordRows(band, cols, size, 8);
         });
}

auto ZipFor(SimdTarget target, int64_t word) {
  if (word == 1) return PT_FOR_TARGET(target, Zip<uint8_t>);
  if (word == 2) return PT_FOR_TARGET(target, Zip<uint16_t>);
  return word == 4 ? PT_FOR_TARGET(target, Zip<uint32_t>) : PT_FOR_TARGET(target, Zip<uint64_t>);
}

// A few bands are zipped, from where they are if they are packed. Else a piece of each goes to a
// buffer, which is a matrix that the copy engine can transpose.
void Interleave(const CPUContext& ctx, const JoinPlan& plan, const DenseTensor& out) {
  constexpr int64_t kBufferBytes = kTileBytes / 2;
  constexpr int64_t kMostBands = 32;
  constexpr int64_t kMostZipped = 4;
  const int64_t word = plan.bands[0].cols * ElementSize(out.dtype());
  const int64_t count = std::ssize(plan.bands);
  const int64_t abreast = CeilDiv(count, CeilDiv(count, kMostBands));
  // An odd number of cache lines, so that the pieces do not compete for sets of the cache.
  const int64_t piece_bytes = ((kBufferBytes / abreast / kCacheLine - 1) | 1) * kCacheLine;
  const Tiling tiling({plan.rows, count}, {std::min(plan.rows, piece_bytes / word), abreast});
  const PatchCopier copy = PatchCopierFor(ctx.simd_target(), static_cast<size_t>(word));
  const bool zips = count <= kMostZipped;
  const auto zip = ZipFor(ctx.simd_target(), word);
  const Patch result = {out.unchecked_data(), count * word, word};

  ctx.ParallelFor(tiling.size(), tiling.grain(word), [&](int64_t begin, int64_t end) {
    alignas(kCacheLine) std::byte buffer[kBufferBytes];
    const Patch pieces = {buffer, piece_bytes, word};
    tiling.ForEach(begin, end, [&](int64_t top, int64_t left, Extent extent) {
      const std::byte* columns[kMostBands];
      for (int64_t k = 0; k < extent.cols; ++k) {
        const Band& band = plan.bands[static_cast<size_t>(left + k)];
        const Patch from = {band.data + top * band.row_stride, 0, band.row_stride};
        const bool stays = zips && band.row_stride == word;
        if (!stays) copy(from, {pieces.at(k), 0, word}, {1, extent.rows});
        columns[k] = stays ? from.data : pieces.at(k);
      }
      zips ? zip(columns, count, result.at(top), extent.rows)
           : copy(Transposed(pieces), result.Sub(top, left), extent);
    });
  });
}

Extent TileFor(const JoinPlan& plan, int64_t size) {
  const int64_t mean_bytes = plan.cols * size / std::ssize(plan.bands);
  const int64_t capacity = (mean_bytes < kLeastPatchBytes ? kTileBytes : kDirectTileBytes) / size;
  const int64_t rows =
      std::min(plan.rows, std::max(capacity / plan.cols, CeilDiv(kLeastPatchBytes, mean_bytes)));
  return {rows, std::min(plan.cols, capacity / rows)};
}

void CopyBands(const CPUContext& ctx, const JoinPlan& plan, const DenseTensor& out) {
  const SimdTarget target = ctx.simd_target();
  const int64_t size = ElementSize(out.dtype());
  const Tiling tiling({plan.rows, plan.cols}, TileFor(plan, size));
  const PatchCopier copy = PatchCopierFor(target, static_cast<size_t>(size));
  const Patch result = {out.unchecked_data(), plan.cols * size, size};
  const bool streams = IsWorthStreamingCopy(ctx, out);

  ctx.ParallelFor(tiling.size(), tiling.grain(size), [&](int64_t begin, int64_t end) {
    std::optional<Streamer> streamer;
    if (streams) streamer.emplace(target);
    const auto copy_part = [&](const Band& band, Patch from, Patch to, Extent extent) {
      const int64_t bytes = extent.cols * size;
      if (HasWordRows(band, extent.cols, size, 16)) {
        const PatchCopier copy_words = PatchCopierFor(target, static_cast<size_t>(bytes));
        copy_words(Transposed(from), Transposed(to), {1, extent.rows});
      } else if (streamer && from.col_stride == size && Streamer::Suits(to.data, bytes)) {
        for (int64_t i = 0; i < extent.rows; ++i) streamer->Copy(from.at(i), to.at(i), bytes);
      } else if (from.col_stride == size && extent.rows == 1) {
        std::memcpy(to.data, from.data, static_cast<size_t>(bytes));
      } else {
        copy(from, to, extent);
      }
    };
    tiling.ForEach(begin, end, [&](int64_t top, int64_t left, Extent extent) {
      auto band = std::ranges::upper_bound(plan.bands, left, {}, &Band::first) - 1;
      for (int64_t col = left, right = left + extent.cols; col < right; ++band) {
        const int64_t cols = std::min(right, band->first + band->cols) - col;
        if (band->data != nullptr) {
          const Patch from = {band->data, band->row_stride, band->col_stride};
          copy_part(*band, from.Sub(top, col - band->first), result.Sub(top, col),
                    {extent.rows, cols});
        }
        col += cols;
      }
    });
  });
}

}  // namespace

void Join(const CPUContext& ctx, const JoinPlan& plan, const DenseTensor& out) {
  AreEqualWords(plan, ElementSize(out.dtype())) ? Interleave(ctx, plan, out)
                                                : CopyBands(ctx, plan, out);
}

}  // namespace pten::cpu
