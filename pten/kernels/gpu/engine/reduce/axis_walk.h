#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "pten/core/ddim.h"
#include "pten/kernels/gpu/engine/divisor.h"

namespace pten::gpu {

// From a flat index to its 64-bit offsets in several arrays. A single axis costs no division.
template <class Index, size_t kArrays>
class AxisWalk {
 public:
  using Offsets = std::array<int64_t, kArrays>;

  // From the innermost axis outwards.
  void Append(int64_t size, const Offsets& strides) {
    if (size_ > 1) inner_[rank_++] = {Divisor<Index>(outer_size_), outer_strides_};
    outer_size_ = size;
    outer_strides_ = strides;
    size_ *= size;
  }

  __host__ __device__ int64_t size() const { return size_; }

  // Of `first`, `first + step` and so on, which share one loop over the axes.
  template <size_t kCount>
  __device__ std::array<Offsets, kCount> At(Index first, Index step) const {
    Index indices[kCount];
    for (size_t i = 0; i < kCount; ++i) indices[i] = first + static_cast<Index>(i) * step;
    std::array<Offsets, kCount> offsets = {};
    const auto advance = [&](size_t i, Index steps, const Offsets& strides) {
      const auto count = static_cast<int64_t>(static_cast<std::make_unsigned_t<Index>>(steps));
      for (size_t k = 0; k < kArrays; ++k) offsets[i][k] += count * strides[k];
    };
#ifdef __CUDACC__
#pragma unroll 1
#endif
    for (int a = 0; a < rank_; ++a) {
      for (size_t i = 0; i < kCount; ++i) {
        const auto [quotient, remainder] = inner_[a].size.Divide(indices[i]);
        advance(i, remainder, inner_[a].strides);
        indices[i] = quotient;
      }
    }
    for (size_t i = 0; i < kCount; ++i) advance(i, indices[i], outer_strides_);
    return offsets;
  }

  __device__ Offsets operator[](Index index) const { return At<1>(index, 0)[0]; }

 private:
  struct Axis {
    Divisor<Index> size;
    Offsets strides = {};
  };

  int64_t size_ = 1;
  int64_t outer_size_ = 1;
  Offsets outer_strides_ = {};
  int rank_ = 0;
  Axis inner_[kMaxRank - 1];
};

}  // namespace pten::gpu
