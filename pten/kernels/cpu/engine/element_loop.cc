#include "pten/kernels/cpu/engine/element_loop.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>

#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/halves.h"
#include "pten/kernels/cpu/engine/streaming.h"
#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {
namespace {

constexpr int64_t kBufferBytes = 8 << 10;

constexpr int64_t kGrain = kGrainBytes / 8;  // In elements.

// Rows with fewer elements, or shorter than a cache line, are packed together to share a call.
constexpr int64_t kShortRow = 32;

// In a row this long, an input that has one value is not written out. A direct tile has so few such
// rows that a buffer holds the start of each.
constexpr int64_t kRepeatedRow = kDirectTileBytes * kCacheLine / kBufferBytes;

using Operands = std::span<const DenseTensor* const>;
using Arrays = std::array<std::byte*, kMaxOperands>;
using Sizes = std::array<int64_t, kMaxOperands>;

void Advance(Arrays* arrays, const Sizes& strides, int64_t count) {
  for (size_t k = 0; k < kMaxOperands; ++k) (*arrays)[k] += count * strides[k];
}

bool IsWidened(const DenseTensor& tensor, Halves halves) {
  return halves == Halves::kAsFloat && IsHalf(tensor.dtype());
}

bool IsStartOf(Extent part, Extent whole) {
  return part.cols == whole.cols ? part.rows <= whole.rows
                                 : part.rows == 1 && part.cols < whole.cols;
}

// One operand's way between its tensor and the loop.
class Stage {
 public:
  void Attach(SimdTarget target, const DenseTensor& tensor, Halves halves) {
    size_ = ElementSize(tensor.dtype());
    copy_ = PatchCopierFor(target, SizeOf(tensor.dtype()));
    if (IsWidened(tensor, halves)) codec_ = HalfCodecFor(target, tensor.dtype());
  }

  // Whether all the rows are one array that the loop or the codec can use where it lies.
  bool IsPacked(Patch patch, Extent extent) const {
    return patch.col_stride == size_ &&
           (extent.rows == 1 || patch.row_stride == extent.cols * size_);
  }

  // Where the loop finds this input. With `as_one_row`, the rows follow each other without gaps.
  Patch Load(Patch patch, Extent extent, bool as_one_row) {
    if (IsDirect(patch, extent, as_one_row)) return patch;
    // A broadcast input often needs just what the previous tile did, or the start of it.
    if (patch == loaded_patch_ && IsStartOf(extent, loaded_extent_)) return ForLoop(extent);
    loaded_patch_ = patch;
    loaded_extent_ = extent;
    if (!IsPacked(patch, extent)) {
      const Patch packed = Packed(extent);
      copy_(patch, packed, extent);
      patch = packed;
    }
    if (codec_.widen != nullptr) {
      codec_.widen(reinterpret_cast<uint16_t*>(patch.data), reinterpret_cast<float*>(buffer_),
                   extent.rows * extent.cols);
    }
    return ForLoop(extent);
  }

  // Where the loop writes this output, until Store.
  Patch Reserve(Patch patch, Extent extent, bool as_one_row) {
    return IsDirect(patch, extent, as_one_row) ? patch : ForLoop(extent);
  }

  void Store(Patch patch, Extent extent, bool as_one_row) {
    if (IsDirect(patch, extent, as_one_row)) return;
    const Patch packed = IsPacked(patch, extent) ? patch : Packed(extent);
    if (codec_.narrow != nullptr) {
      codec_.narrow(reinterpret_cast<float*>(buffer_), reinterpret_cast<uint16_t*>(packed.data),
                    extent.rows * extent.cols);
    }
    if (packed != patch) copy_(packed, patch, extent);
  }

 private:
  bool IsDirect(Patch patch, Extent extent, bool as_one_row) const {
    if (codec_.widen != nullptr) return false;
    return as_one_row ? IsPacked(patch, extent) : patch.col_stride == size_;
  }

  Patch ForLoop(Extent extent) {
    const int64_t size = codec_.widen != nullptr ? int64_t{sizeof(float)} : size_;
    return {buffer_, extent.cols * size, size};
  }

  // The elements without gaps, in their own dtype.
  Patch Packed(Extent extent) {
    return codec_.widen != nullptr ? Patch{halves_, extent.cols * size_, size_} : ForLoop(extent);
  }

  alignas(kCpuAlignment) std::byte buffer_[kBufferBytes];
  alignas(kCpuAlignment) std::byte halves_[kBufferBytes / 2];
  int64_t size_ = 0;
  PatchCopier copy_ = nullptr;
  HalfCodec codec_;
  Patch loaded_patch_;
  Extent loaded_extent_;
};

// The size of each operand's elements, as the loop sees them.
Sizes LoopSizes(Operands operands, Halves halves) {
  Sizes sizes = {};
  for (size_t k = 0; k < operands.size(); ++k) {
    sizes[k] = ElementSize(operands[k]->dtype()) * (IsWidened(*operands[k], halves) ? 2 : 1);
  }
  return sizes;
}

struct Job {
  ElementLoop loop;
  const void* functor;
  Operands operands;
  Halves halves;
  Repeats repeats;
  Sizes sizes;
  bool streams;

  void Run(const Arrays& arrays, int64_t count, bool writes_result = true,
           uint8_t repeated = 0) const {
    loop(functor, arrays.data(), count,
         {streams && writes_result && Streamer::Suits(arrays[0], count * sizes[0]), repeated});
  }

  // Each thread ends with this.
  void Finish() const {
    if (streams) hwy::FlushStream();
  }
};

bool IsRepeated(const Job& job, const WalkAxis& cols, size_t k) {
  return job.repeats == Repeats::kFlagged && cols.size >= kRepeatedRow && cols.strides[k] == 0;
}

// Whether the loop can use each operand's rows where they lie, or needs only their first value.
bool HasDirectRows(const Job& job, const WalkAxis& cols) {
  for (size_t k = 0; k < job.operands.size(); ++k) {
    if (IsRepeated(job, cols, k)) continue;
    if (cols.strides[k] != job.sizes[k] || IsWidened(*job.operands[k], job.halves)) return false;
  }
  return true;
}

void RunTiled(const CPUContext& ctx, const Job& job) {
  const Operands operands = job.operands;
  const auto [narrowest, widest] = std::ranges::minmax(std::span(job.sizes).first(operands.size()));
  const int64_t repeated_cols = kCacheLine / narrowest;
  const int64_t short_row = std::max(kShortRow, repeated_cols);
  WalkAxes axes = BroadcastAxes(operands);
  axes.Merge();
  const bool is_direct = axes[0].size >= short_row && HasDirectRows(job, axes[0]);
  const TileGrid grid(operands, axes, (is_direct ? kDirectTileBytes : kBufferBytes) / widest);

  ctx.ParallelFor(grid.size(), grid.grain(), [&](int64_t begin, int64_t end) {
    std::array<Stage, kMaxOperands> stages;
    for (size_t k = 0; k < operands.size(); ++k) {
      stages[k].Attach(ctx.simd_target(), *operands[k], job.halves);
    }

    grid.ForEach(begin, end, [&](const Tile& tile) {
      const Extent extent = tile.extent;
      const bool as_one_row = extent.cols < short_row;
      Arrays arrays = {};
      Sizes row_strides = {};
      uint8_t repeated = 0;
      for (size_t k = 0; k < operands.size(); ++k) {
        Extent needed = extent;
        if (!as_one_row && IsRepeated(job, axes[0], k)) {
          needed.cols = repeated_cols;
          repeated |= 1U << (k - 1);
        }
        const Patch patch = k == 0 ? stages[0].Reserve(tile.operands[0], extent, as_one_row)
                                   : stages[k].Load(tile.operands[k], needed, as_one_row);
        arrays[k] = patch.data;
        row_strides[k] = patch.row_stride;
      }
      const bool writes_result = arrays[0] == tile.operands[0].data;
      const Extent calls = as_one_row ? Extent{1, extent.rows * extent.cols} : extent;
      for (int64_t row = 0; row < calls.rows; ++row) {
        if (row > 0) Advance(&arrays, row_strides, 1);
        job.Run(arrays, calls.cols, writes_result, repeated);
      }
      stages[0].Store(tile.operands[0], extent, as_one_row);
    });
    job.Finish();
  });
}

// For operands that are all arrays of `count` elements.
void RunFlat(const CPUContext& ctx, const Job& job, int64_t count) {
  // The loop is called for one grain at a time, and the last takes the remainder. So an element
  // has the same place in the loop however many threads there are. Which of two NaNs an operation
  // returns may depend on that place.
  const int64_t grains = std::max<int64_t>(count / kGrain, 1);
  const auto run = [&](int64_t grain, int64_t end) {
    for (; grain < end; ++grain) {
      Arrays arrays = {};
      for (size_t k = 0; k < job.operands.size(); ++k) {
        arrays[k] = job.operands[k]->unchecked_data() + grain * kGrain * job.sizes[k];
      }
      job.Run(arrays, grain + 1 < grains ? kGrain : count - grain * kGrain);
    }
    job.Finish();
  };
  grains == 1 ? run(0, 1) : ctx.ParallelFor(grains, 1, run);
}

// Gives a loop over whole blocks of halves its tail, so that no operator has to compile one.
struct PaddedLoop {
  static void Run(const void* self, std::byte* const* arrays, int64_t count, LoopMode mode) {
    const auto& [loop, functor, operands] = *static_cast<const PaddedLoop*>(self);
    const int64_t whole = count - count % kHalfBlock;
    loop(functor, arrays, whole, mode);
    if (whole == count) return;

    constexpr int64_t kSize = sizeof(uint16_t);
    const int64_t tail_bytes = (count - whole) * kSize;
    alignas(kCacheLine) std::byte blocks[kMaxOperands][kHalfBlock * kSize];
    std::array<std::byte*, kMaxOperands> tails = {blocks[0]};
    for (size_t k = 1; k < operands; ++k) {
      tails[k] = blocks[k];
      std::fill_n(tails[k], kHalfBlock * kSize, std::byte{0});
      std::copy_n(arrays[k] + whole * kSize, tail_bytes, tails[k]);
    }
    loop(functor, tails.data(), kHalfBlock, LoopMode());
    std::copy_n(tails[0], tail_bytes, arrays[0] + whole * kSize);
  }

  ElementLoop loop;
  const void* functor;
  size_t operands;
};

}  // namespace

void RunElementLoop(const CPUContext& ctx, ElementLoop loop, const void* functor,
                    std::span<const DenseTensor* const> operands, Halves halves, Repeats repeats) {
  const int64_t count = operands[0]->numel();
  if (count == 0) return;
  const bool streams = count > kGrain && IsWorthStreaming(ctx, *operands[0], operands.subspan(1));
  const Job job = {loop, functor, operands, halves, repeats, LoopSizes(operands, halves), streams};
  const auto is_array = [&](const DenseTensor* operand) {
    return operand->is_contiguous() && operand->numel() == count && !IsWidened(*operand, halves);
  };
  std::ranges::all_of(operands, is_array) ? RunFlat(ctx, job, count) : RunTiled(ctx, job);
}

void RunHalfLoop(const CPUContext& ctx, ElementLoop loop, const void* functor,
                 std::span<const DenseTensor* const> operands) {
  const PaddedLoop padded = {loop, functor, operands.size()};
  RunElementLoop(ctx, PaddedLoop::Run, &padded, operands, Halves::kAsBits);
}

}  // namespace pten::cpu
