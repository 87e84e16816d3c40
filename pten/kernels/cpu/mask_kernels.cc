// A first pass packs the mask into bits, and counts them in each chunk. Any thread can then list
// the positions in a chunk, and knows where its results go.
#include "pten/kernels/mask_kernels.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <span>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/gather_loops.h"
#include "pten/kernels/cpu/engine/tiles.h"
#include "pten/kernels/lookup.h"
#include "pten/kernels/scratch.h"
#include "pten/kernels/views.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/mask_kernels-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

constexpr int64_t kChunk = 2048;
constexpr int64_t kChunkWords = kChunk / 64;

using Positions = std::span<const int32_t>;

// Writes the indices of `first + position` in the shape `dims`. `kRank` is its rank, or 0 for any.
template <int kRank>
void Unravel(const DDim& dims, int64_t first, Positions positions, int64_t* __restrict out) {
  const int last = (kRank > 0 ? kRank : dims.size()) - 1;
  const int64_t width = dims[last];
  std::array<int64_t, kMaxRank> row = {};
  int64_t row_start = last == 0 ? 0 : -width;
  for (const int32_t position : positions) {
    const int64_t flat = first + position;
    if (last > 0 && flat >= row_start + width) {
      row[0] = flat / width;
      row_start = row[0] * width;
      for (int axis = last - 1; axis > 0; --axis) {
        row[axis] = row[0] % dims[axis];
        row[0] /= dims[axis];
      }
    }
    for (int axis = 0; axis < last; ++axis) *out++ = row[axis];
    *out++ = flat - row_start;
  }
}

class Selection {
 public:
  Selection(const CPUContext& ctx, const DenseTensor& mask)
      : ctx_(ctx),
        size_(mask.numel()),
        chunks_(CeilDiv(size_, kChunk)),
        words_(ctx, CeilDiv(size_, 64)),
        starts_(ctx, chunks_ + 1) {
    const auto pack = PT_FOR_TARGET(ctx.simd_target(), PackBits);
    const auto* bytes = static_cast<const uint8_t*>(mask.data());
    starts_[0] = 0;
    ctx.ParallelFor(chunks_, kGrainBytes / kChunk, [&](int64_t chunk, int64_t end) {
      for (; chunk < end; ++chunk) {
        starts_[chunk + 1] =
            pack(bytes + chunk * kChunk, SizeOfChunk(chunk), words_.data() + chunk * kChunkWords);
      }
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  int64_t count() const { return starts_.back(); }

  void WriteIndices(const DDim& dims, const DenseTensor& out) const {
    constexpr std::array kByRank = {Unravel<0>, Unravel<1>, Unravel<2>, Unravel<3>};
    const int rank = dims.size();
    const auto unravel = kByRank[rank < std::ssize(kByRank) ? rank : 0];
    auto* const indices = out.data<int64_t>();
    ForEachChunk(out, [&](int64_t first, Positions positions, int64_t start) {
      unravel(dims, first, positions, indices + start * rank);
    });
  }

  // Small rows are moved a chunk at a time. Beside any others, a list of indices costs little.
  void Pick(const DenseTensor& x, int axis, DenseTensor out) const {
    const DenseTensor slice = Narrow(x, axis, 0, 1);
    const int64_t unit = slice.numel() * ElementSize(x.dtype());
    const bool has_rows = std::all_of(x.dims().begin(), x.dims().begin() + axis,
                                      [](int64_t size) { return size == 1; });
    if (has_rows && slice.is_contiguous() && unit <= kCacheLine) {
      return PickRows({x.unchecked_data(), ByteStride(x, axis), unit}, out);
    }
    const DenseTensor index(ctx_.allocator(), {DataType::INT64, {count()}});
    WriteIndices({size_}, index);
    KernelFor<ops::gather>(ctx_, x.dtype())(ctx_, x, index, axis, &out);
  }

 private:
  int64_t SizeOfChunk(int64_t chunk) const { return std::min(kChunk, size_ - chunk * kChunk); }

  // `first` is the position of the chunk, and `start` how many are true before it.
  void ForEachChunk(const DenseTensor& out,
                    FunctionRef<void(int64_t first, Positions, int64_t start)> visit) const {
    const auto list = PT_FOR_TARGET(ctx_.simd_target(), ListBits);
    const int64_t chunk_bytes = kChunk / 2 + out.numel() * ElementSize(out.dtype()) / chunks_;
    ctx_.ParallelFor(chunks_, CeilDiv(kGrainBytes, chunk_bytes), [&](int64_t chunk, int64_t end) {
      std::array<int32_t, kChunk + 8> positions;
      for (; chunk < end; ++chunk) {
        const auto found = static_cast<size_t>(starts_[chunk + 1] - starts_[chunk]);
        if (found == 0) continue;
        list(words_.data() + chunk * kChunkWords, CeilDiv(SizeOfChunk(chunk), 64),
             positions.data());
        visit(chunk * kChunk, {positions.data(), found}, starts_[chunk]);
      }
    });
  }

  void PickRows(UnitRow x, const DenseTensor& out) const {
    const GatherAlong gather = GatherAlongFor(ctx_.simd_target(), x.unit, /*may_stream=*/false);
    ForEachChunk(out, [&](int64_t first, Positions positions, int64_t start) {
      const UnitRow from = {x.data + first * x.stride, x.stride, x.unit};
      std::byte* const to = out.unchecked_data() + start * x.unit;
      const int64_t found = std::ssize(positions);
      if (x.stride == x.unit && positions.back() - positions.front() < found) {
        std::memcpy(to, from.data + positions.front() * x.unit, found * x.unit);
      } else {
        gather(from, Indices(positions, kChunk), 0, found, to);
      }
    });
  }

  const CPUContext& ctx_;
  int64_t size_;
  int64_t chunks_;
  Scratch<uint64_t> words_;
  Scratch<int64_t> starts_;  // Of each chunk in the result, and then the end.
};

}  // namespace
}  // namespace pten::cpu

PT_REGISTER_MASK_KERNELS(CPU, pten::cpu::Selection)
