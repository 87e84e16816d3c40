// A first kernel packs the mask into words of 32 bits and counts them in each tile, and a second
// adds up the tiles. Any thread can then tell where its element goes.
#include <cstdint>

#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/gather/gather.h"
#include "pten/kernels/gpu/engine/pack.h"
#include "pten/kernels/gpu/engine/warp.h"
#include "pten/kernels/mask_kernels.h"
#include "pten/kernels/scratch.h"

namespace pten::gpu {
namespace {

constexpr int kWordBits = 32;
constexpr int64_t kTile = int64_t{kWordBits} * kBlockThreads;

struct alignas(8) MaskWord {
  uint32_t bits;
  int32_t start;  // How many are true before it in its tile.
};

struct PrefixSum {
  int64_t before;
  int64_t total;
};

// Of `count` over the threads of a block.
__device__ PrefixSum SumInBlock(int64_t count) {
  PT_SHARED(totals, int64_t[kBlockThreads / kWarpSize]);
  int64_t through = count;
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const int64_t earlier = __shfl_up_sync(kAllLanes, through, distance);
    if (LaneIndex() >= distance) through += earlier;
  }
  if (LaneIndex() == kWarpSize - 1) totals[WarpIndex()] = through;
  __syncthreads();
  PrefixSum sum = {through - count, 0};
  for (int warp = 0; warp < kBlockThreads / kWarpSize; ++warp) {
    if (warp < WarpIndex()) sum.before += totals[warp];
    sum.total += totals[warp];
  }
  __syncthreads();
  return sum;
}

// Of the bytes from `first` on, as far as there are any.
__device__ uint32_t BitsAt(const uint8_t* mask, int64_t first, int64_t size) {
  uint32_t bits = 0;
  if (first + kWordBits <= size && IsAligned(mask)) {
    const auto bytes = Load<kWordBits>(mask + first);
#pragma unroll
    for (int i = 0; i < kWordBits; ++i) bits |= uint32_t{bytes[i] != 0} << i;
  } else {
    for (int i = 0; i < kWordBits && first + i < size; ++i) {
      bits |= uint32_t{mask[first + i] != 0} << i;
    }
  }
  return bits;
}

__global__ void __launch_bounds__(kBlockThreads)
    PackBits(const uint8_t* mask, int64_t size, MaskWord* words, int64_t* tile_counts) {
  for (const int64_t tile : BlockRange(CeilDiv(size, kTile))) {
    const int64_t word = tile * kBlockThreads + threadIdx.x;
    const uint32_t bits = BitsAt(mask, word * kWordBits, size);
    const PrefixSum sum = SumInBlock(__popc(bits));
    words[word] = {bits, static_cast<int32_t>(sum.before)};
    if (threadIdx.x == 0) tile_counts[tile] = sum.total;
  }
}

// One block turns the counts into starts, and writes their total after them.
__global__ void __launch_bounds__(kBlockThreads) StartTiles(int64_t* counts, int64_t tiles) {
  int64_t total = 0;
  for (int64_t first = 0; first < tiles; first += kBlockThreads) {
    const int64_t tile = first + threadIdx.x;
    const PrefixSum sum = SumInBlock(tile < tiles ? counts[tile] : 0);
    if (tile < tiles) counts[tile] = total + sum.before;
    total += sum.total;
  }
  if (threadIdx.x == 0) counts[tiles] = total;
}

template <class Index>
struct Shape {
  explicit Shape(const DDim& dims) : rank(dims.size()) {
    for (int axis = 0; axis < rank; ++axis) sizes[axis] = Divisor<Index>(dims[axis]);
  }

  int rank;
  Divisor<Index> sizes[kMaxRank];
};

template <class Index, class Out>
__global__ void __launch_bounds__(kBlockThreads)
    ListIndices(const MaskWord* words, const int64_t* tile_starts, Index size,
                const __grid_constant__ Shape<Index> shape, Out* out) {
  for (Index position : ThreadRange(size)) {
    const MaskWord word = words[position / kWordBits];
    const uint32_t bit = uint32_t{1} << position % kWordBits;
    if ((word.bits & bit) == 0) continue;
    const int64_t row = tile_starts[position / kTile] + word.start + __popc(word.bits & (bit - 1));
    for (int axis = shape.rank - 1; axis > 0; --axis) {
      const auto [outer, own] = shape.sizes[axis].Divide(position);
      out[row * shape.rank + axis] = own;
      position = outer;
    }
    out[row * shape.rank] = position;
  }
}

class Selection {
 public:
  // The host waits for the count.
  Selection(const GPUContext& ctx, const DenseTensor& mask) : ctx_(ctx), size_(mask.numel()) {
    if (size_ == 0) return;
    const int64_t tiles = CeilDiv(size_, kTile);
    words_ = {ctx, tiles * kBlockThreads};
    tile_starts_ = {ctx, tiles + 1};
    Launch(ctx, PackBits, {BlocksFor(ctx, tiles)}, mask.data(), size_, words_.data(),
           tile_starts_.data());
    Launch(ctx, StartTiles, {1}, tile_starts_.data(), tiles);
    ctx.Download(&count_, tile_starts_.data() + tiles, sizeof(count_));
  }

  int64_t count() const { return count_; }

  // `out` is int64, or of the dtype that IndexTypeFor gives.
  void WriteIndices(const DDim& dims, const DenseTensor& out) const {
    WithIndex(ctx_, size_, [&]<class Index>(TypeTag<Index>) {
      const auto list = [&]<class Out>(Out* to) {
        Launch(ctx_, ListIndices<Index, Out>, GridFor(ctx_, size_), words_.data(),
               tile_starts_.data(), size_, Shape<Index>(dims), to);
      };
      out.dtype() == DataType::INT64 ? list(out.data<int64_t>()) : list(out.data<Index>());
    });
  }

  void Pick(const DenseTensor& x, int axis, const DenseTensor& out) const {
    const DenseTensor index(ctx_.allocator(), {IndexTypeFor(ctx_, size_), {count_}});
    WriteIndices({size_}, index);
    Gather(ctx_, x, axis, Indices::In(index), out);
  }

 private:
  const GPUContext& ctx_;
  int64_t size_;
  int64_t count_ = 0;
  Scratch<MaskWord> words_;
  Scratch<int64_t> tile_starts_;
};

}  // namespace
}  // namespace pten::gpu

PT_REGISTER_MASK_KERNELS(GPU, pten::gpu::Selection)
