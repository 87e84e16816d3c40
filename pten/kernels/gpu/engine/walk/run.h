// What one thread of a walk reads or writes: a run of consecutive elements of a plane, in row-major
// order. A run may pass from one row to the next, so rows of 3 still fill a pack.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "pten/core/ceil_div.h"
#include "pten/core/float16.h"
#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/pack.h"

namespace pten::gpu {

struct Run {
  int32_t row;
  int32_t col;
  int32_t count;
  uint32_t breaks;  // Bit j is set if element j + 1 starts a row.
  bool interior;    // Whether its row goes on for a word or more on either side.
};

// The rows of a plane.
class Rows {
 public:
  Rows() = default;
  explicit Rows(int64_t length) : length_(length) {
    for (int64_t bit = 0; bit < kPackBytes; bit += length) starts_ |= 1U << bit;
  }

  __host__ __device__ int32_t length() const { return length_.value(); }

  // The elements from `first` up to `end`, but no more than kLanes.
  template <int kLanes>
  __device__ Run RunOf(int32_t first, int32_t end) const {
    const auto [row, col] = length_.Divide(first);
    const int32_t left = length() - col;
    const uint32_t breaks = starts_ << (std::min(left, kLanes) - 1);
    return {row, col, std::min(end - first, kLanes), breaks & ((1U << (kLanes - 1)) - 1),
            col >= 4 && left >= kLanes + 4};
  }

 private:
  Divisor<int32_t> length_;
  uint32_t starts_ = 0;  // A bit at each multiple of the length.
};

// Cuts the planes of an output into runs. Where they may start anywhere within a pack, the first
// run of each is cut short, so that the others are written whole.
class Cut {
 public:
  Cut() = default;
  Cut(const Rows& rows, int64_t element_size, bool realigns)
      : rows_(rows),
        size_bits_(std::countr_zero(static_cast<uint64_t>(element_size))),
        lead_mask_(realigns ? kPackBytes - 1 : 0) {}

  // The most that a plane of `size` elements may have.
  int64_t CountRuns(int64_t size, int lanes) const {
    return CeilDiv(size + (lead_mask_ & (lanes - 1)), lanes);
  }

  // Past the end of the plane, its count is not positive.
  template <int kLanes>
  __device__ Run Nth(int32_t n, int32_t size, const std::byte* plane) const {
    const auto address = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(plane));
    const auto lead = static_cast<int32_t>(address >> size_bits_ & lead_mask_ & (kLanes - 1));
    const int32_t first = n * kLanes - lead;
    return rows_.RunOf<kLanes>(std::max(first, 0), std::min(first + kLanes, size));
  }

 private:
  Rows rows_;
  int size_bits_ = 0;
  uint32_t lead_mask_ = 0;
};

// How one operand lies in a plane, in bytes.
struct PlaneStrides {
  PlaneStrides() = default;
  PlaneStrides(const Rows& rows, int64_t row_stride, int64_t col_stride)
      : row(static_cast<int32_t>(row_stride)),
        col(static_cast<int32_t>(col_stride)),
        wrap(static_cast<int32_t>(row_stride - (rows.length() - 1) * col_stride)) {}

  __device__ int32_t OffsetOf(int32_t in_row, int32_t in_col) const {
    return in_row * row + in_col * col;
  }
  __device__ int32_t StepAfter(const Run& run, int lane) const {
    return (run.breaks >> lane & 1) != 0 ? wrap : col;
  }

  // Whether the run fills its lanes, at even steps.
  template <int kLanes>
  __device__ bool IsRegular(const Run& run) const {
    return run.count == kLanes && (run.breaks == 0 || wrap == col);
  }

  int32_t row = 0;
  int32_t col = 0;
  int32_t wrap = 0;  // From the end of one row to the start of the next.
};

// A pack as the registers that hold it. As separate elements, it would be taken apart in the branch
// that loads it, and the next operand's load would have to wait.
template <class T, int kLanes>
using Words = std::conditional_t<(sizeof(T) * kLanes < 4), Pack<T, kLanes>,
                                 Pack<uint32_t, static_cast<int>((sizeof(T) * kLanes + 3) / 4)>>;

// Reads the aligned words that cover a pack, and so up to four bytes on either side of it.
template <int kWords>
__device__ Pack<uint32_t, kWords> LoadShifted(const std::byte* from) {
  const auto excess = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(from) % 4);
  const auto* words = reinterpret_cast<const uint32_t*>(from - excess);
  Pack<uint32_t, kWords> pack;
  for (int i = 0; i < kWords; ++i) pack[i] = __funnelshift_r(words[i], words[i + 1], 8 * excess);
  return pack;
}

// `from` is the first element of the run. Lanes past its end are zero.
template <class T, int kLanes>
__device__ Words<T, kLanes> Read(const std::byte* from, const PlaneStrides& strides,
                                 const Run& run) {
  using Result = Words<T, kLanes>;
  Pack<T, kLanes> pack = {};
  if (strides.IsRegular<kLanes>(run)) {
    if (strides.col == sizeof(T)) {
      if (IsAligned(from, alignof(Result))) return *reinterpret_cast<const Result*>(from);
      if constexpr (sizeof(T) < 4 && sizeof(Result) > 4) {
        if (run.interior) return LoadShifted<sizeof(Result) / 4>(from);
      }
    } else if (kLanes > 2 && strides.col == 0) {
      const T value = *reinterpret_cast<const T*>(from);
      for (T& lane : pack.lanes) lane = value;
      return detail::BitCast<Result>(pack);
    }
  }
#pragma unroll
  for (int lane = 0; lane < kLanes; ++lane) {
    if (lane < run.count) pack[lane] = *reinterpret_cast<const T*>(from);
    from += strides.StepAfter(run, lane);
  }
  return detail::BitCast<Result>(pack);
}

template <class T, int kLanes>
__device__ void Write(const Words<T, kLanes>& words, std::byte* to, const PlaneStrides& strides,
                      const Run& run) {
  using Result = Words<T, kLanes>;
  if (strides.IsRegular<kLanes>(run) && strides.col == sizeof(T) &&
      IsAligned(to, alignof(Result))) {
    *reinterpret_cast<Result*>(to) = words;
    return;
  }
  const auto pack = detail::BitCast<Pack<T, kLanes>>(words);
#pragma unroll
  for (int lane = 0; lane < kLanes; ++lane) {
    if (lane < run.count) *reinterpret_cast<T*>(to) = pack[lane];
    to += strides.StepAfter(run, lane);
  }
}

}  // namespace pten::gpu
