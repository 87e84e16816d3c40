// The taps of each row and column of bins, listed once for all channels. The host never sees the
// boxes, so every bin gets the same room. A box that needs more is put on a list of large ones.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pten/kernels/funcs/roi_align.h"
#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/pack.h"

namespace pten::gpu {

// A bin's taps are padded to whole groups of this many, and to at least one.
inline constexpr int kTapGroup = 4;

template <class T>
struct alignas(2 * sizeof(T)) BinTap {
  int32_t offset;  // In the image.
  T weight;
};

template <class T>
struct alignas(2 * sizeof(T)) BinHead {
  int32_t taps;
  T initial;  // What the sum or the maximum starts from.
};

// An entry is a bin of a box. A default table has none, and so holds no box.
template <class T>
struct AxisTable {
  AxisTable() = default;

  // With adaptive sampling there is room for a box somewhat larger than the image.
  AxisTable(const funcs::RoiGeometry& geometry, const funcs::RoiSizes& sizes, int64_t pixel_stride)
      : bins(static_cast<int32_t>(sizes.bins)), stride(static_cast<int32_t>(pixel_stride)) {
    constexpr int64_t kFewSamples = 8;
    constexpr int64_t kMostSamples = 64;  // Bounds the error of a running sum.
    const int64_t ratio = geometry.sampling.sampling_ratio;
    const int64_t side = std::min(sizes.pixels / sizes.bins, kMostSamples);
    const int64_t samples =
        std::min(ratio > 0 ? ratio : std::max(side + side / 4 + 1, kFewSamples), kMostSamples);
    const int64_t pixels = std::min(2 * samples, sizes.pixels);
    most_samples = pixels == sizes.pixels ? INT64_MAX : samples;
    room = static_cast<int32_t>(
        RoundUp(std::max<int64_t>(pixels, 1) * geometry.taps_per_pixel(), kTapGroup));
  }

  __device__ BinTap<T>* TapsOf(int32_t entry) const {
    return taps + static_cast<uint32_t>(entry * room);
  }

  BinHead<T>* heads = nullptr;
  BinTap<T>* taps = nullptr;
  int64_t most_samples = -1;
  int32_t bins = 0;
  int32_t stride = 0;  // From one pixel to the next.
  int32_t room = 0;    // For the taps of an entry.
};

struct LargeBox {
  int32_t image;
  int32_t box;
};

template <class T>
struct Tables {
  static constexpr int32_t kUntabled = -1;  // A large box, or another level's.

  __host__ __device__ bool Holds(int64_t row_samples, int64_t col_samples) const {
    return row_samples <= rows.most_samples && col_samples <= cols.most_samples;
  }

  AxisTable<T> rows;
  AxisTable<T> cols;
  int32_t* images = nullptr;  // That of each box, or kUntabled.
  LargeBox* large = nullptr;  // In no particular order.
  int32_t* large_count = nullptr;
};

// Which boxes of a batch belong to which image. It is small enough to be a kernel's argument.
struct ImageRun {
  static constexpr int kCapacity = 256;

  __device__ int32_t ImageOf(int32_t box) const {
    int before = 0;
    for (int step = kCapacity / 2; step > 0; step /= 2) {
      if (before + step < count && ends[before + step - 1] <= box) before += step;
    }
    return before;
  }

  int count;
  int32_t ends[kCapacity];
};

template <class T>
__global__ void ClearLargeBoxes(Tables<T> tables) {
  *tables.large_count = 0;
}

// A thread takes a row or a column of bins. One more for each box notes its image.
template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    FillTables(const __grid_constant__ funcs::RoiGeometry geometry,
               const __grid_constant__ Tables<T> tables, const __grid_constant__ ImageRun run,
               const T* corners, Divisor<int32_t> box_threads) {
  for (const int32_t i : ThreadRange(run.ends[run.count - 1] * box_threads.value())) {
    const auto [box, line] = box_threads.Divide(i);
    const funcs::RoiBox<T> sides(geometry, corners + int64_t{4} * box);
    const bool is_taken = geometry.areas.Takes(corners + int64_t{4} * box);
    const bool fits = is_taken && tables.Holds(sides.y.samples(), sides.x.samples());
    if (line == box_threads.value() - 1) {
      const int32_t image = run.ImageOf(box);
      tables.images[box] = fits ? image : Tables<T>::kUntabled;
      if (is_taken && !fits) tables.large[atomicAdd(tables.large_count, 1)] = {image, box};
    } else if (fits) {
      const bool is_row = line < tables.rows.bins;
      const AxisTable<T>& table = is_row ? tables.rows : tables.cols;
      const funcs::RoiAxis<T> side = is_row ? sides.y : sides.x;
      const int32_t bin = is_row ? line : line - tables.rows.bins;
      const int32_t entry = box * table.bins + bin;
      BinTap<T>* taps = table.TapsOf(entry);
      int32_t count = 0;
      const bool has_zero_term = side.ForEachPixel(bin, [&](const funcs::PixelWeights& weights) {
        weights.ForEachTap(geometry.takes_max, [&](double weight) {
          const auto offset = static_cast<int32_t>(weights.pixel * table.stride);
          taps[count++] = {offset, static_cast<T>(weight)};
        });
      });
      table.heads[entry] = {count, funcs::InitialOfBin<T>(geometry.takes_max, has_zero_term)};
      while (count == 0 || count % kTapGroup != 0) taps[count++] = {};
    }
  }
}

}  // namespace pten::gpu
