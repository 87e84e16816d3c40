// Each thread writes 16 aligned bytes of the result. It finds the band of the first word by
// bisection, and steps from there, so narrow bands and odd sizes are coalesced too.
#include <algorithm>
#include <vector>

#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/join.h"
#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/pack.h"
#include "pten/kernels/scratch.h"

namespace pten::gpu {
namespace {

// Its columns are words. A few bands travel with the launch, and more are uploaded.
struct BandTable {
  static constexpr int kMostInline = 32;

  __device__ const Band& operator[](int64_t k) const {
    return uploaded != nullptr ? uploaded[k] : few[k];
  }

  __device__ int64_t Find(int64_t col) const {
    int64_t low = 0;
    for (int64_t high = count; high - low > 1;) {
      const int64_t middle = (low + high) / 2;
      ((*this)[middle].first <= col ? low : high) = middle;
    }
    return low;
  }

  int64_t count = 0;
  const Band* uploaded = nullptr;
  Band few[kMostInline];
};

// `out` begins `skew` words past a multiple of 16 bytes.
template <class Word, class Index>
__global__ void JoinBands(const __grid_constant__ BandTable bands, Divisor<Index> cols, Word* out,
                          Index count, Index skew) {
  constexpr int kLanes = kPackLanes<Word>;
  for (const Index pack : ThreadRange<Index>((count + skew + kLanes - 1) / kLanes)) {
    const Index start = pack * kLanes - skew;
    const bool is_whole = start >= 0 && start + kLanes <= count;
    auto [row, col] = cols.Divide(start < 0 ? 0 : start);
    int64_t k = bands.Find(col);
    Band band = bands[k];
    Pack<Word> words = {};
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
      if (start + lane < 0 || start + lane >= count) continue;
      if (col == band.first + band.cols) {
        if (++k == bands.count) {
          k = col = 0;
          ++row;
        }
        band = bands[k];
      }
      if (band.data != nullptr) {
        words[lane] = *reinterpret_cast<const Word*>(band.data + row * band.row_stride +
                                                     (col - band.first) * band.col_stride);
      }
      if (!is_whole) out[start + lane] = words[lane];
      ++col;
    }
    if (is_whole) Store(words, out + start);
  }
}

// The most bytes that can move as one, everywhere.
int64_t WordSize(const JoinPlan& plan, const DenseTensor& out) {
  const int64_t size = ElementSize(out.dtype());
  auto offsets = reinterpret_cast<intptr_t>(out.unchecked_data()) | kPackBytes;
  for (const Band& band : plan.bands) {
    offsets |= reinterpret_cast<intptr_t>(band.data) | band.cols * size | band.row_stride;
    if (band.data != nullptr && band.col_stride != size) offsets |= size;
  }
  return offsets & -offsets;
}

}  // namespace

void Join(const GPUContext& ctx, const JoinPlan& plan, const DenseTensor& out) {
  const int64_t size = ElementSize(out.dtype());
  const int64_t word = WordSize(plan, out);
  std::vector<Band> bands = plan.bands;
  for (Band& band : bands) {
    band.first = band.first * size / word;
    band.cols = band.cols * size / word;
    if (band.col_stride == size) band.col_stride = word;
  }

  BandTable table;
  table.count = std::ssize(bands);
  Scratch<Band> uploaded;
  if (table.count <= BandTable::kMostInline) {
    std::copy(bands.begin(), bands.end(), table.few);
  } else {
    uploaded = Scratch<Band>(ctx, table.count);
    ctx.Upload(uploaded.data(), bands.data(), uploaded.size_bytes());
    table.uploaded = uploaded.data();
  }

  const int64_t count = out.numel() * size / word;
  const int64_t skew = reinterpret_cast<intptr_t>(out.unchecked_data()) % kPackBytes / word;
  const Grid grid = GridFor(ctx, CeilDiv((count + skew) * word, kPackBytes));
  VisitBits(word, [&]<class Word>(TypeTag<Word>) {
    WithIndex(ctx, count, [&]<class Index>(TypeTag<Index>) {
      Launch(ctx, JoinBands<Word, Index>, grid, table, Divisor<Index>(count / plan.rows),
             reinterpret_cast<Word*>(out.unchecked_data()), count, skew);
    });
  });
}

}  // namespace pten::gpu
