// Between tensors and the loops of a reduction. Strided patches are packed, and other dtypes
// converted, through buffers in the L1 cache. So an operator costs three loops per type and target.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "pten/kernels/cpu/engine/cast.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/halves.h"
#include "pten/kernels/cpu/engine/reduce/fold_loops.h"

namespace pten::cpu {

inline constexpr int64_t kTotalsBytes = 8 << 10;

struct alignas(kCacheLine) TotalsBuffer {
  std::byte data[kTotalsBytes];
};

// Converts the input's elements to the terms that the loops read, and totals to the output's
// elements. A total has the compute type of the output.
class TotalsCodec {
 public:
  // If the loops widen, their terms keep the type of the input.
  TotalsCodec(SimdTarget target, DataType input, DataType output, bool loops_widen = false);

  int64_t input_size() const { return input_size_; }
  int64_t term_size() const { return converts_ ? total_size_ : input_size_; }
  int64_t total_size() const { return total_size_; }

  // The most elements that a patch may have.
  int64_t capacity() const {
    return kTotalsBytes / std::max({input_size_, total_size_, int64_t{sizeof(float)}});
  }

  // Whether an input with this stride can be folded where it lies.
  bool ReadsInPlace(int64_t stride) const { return !converts_ && stride == input_size_; }
  bool ReadsInPlace(Patch from, Extent extent) const {
    return !converts_ && IsPacked(from, extent, input_size_);
  }

  // The patch as a packed array of terms: where it lies, or else in `buffer`.
  const std::byte* Load(Patch from, Extent extent, std::byte* buffer) const;

  // Where to put the totals that Store will get: in the output, or else in `buffer`.
  std::byte* Reserve(Patch to, Extent extent, std::byte* buffer) const {
    return output_codec_.narrow == nullptr && IsPacked(to, extent, output_size_) ? to.data : buffer;
  }
  void Store(std::byte* totals, Patch to, Extent extent) const;

 private:
  static bool IsPacked(Patch patch, Extent extent, int64_t size) {
    return (extent.cols == 1 || patch.col_stride == size) &&
           (extent.rows == 1 || patch.row_stride == extent.cols * size);
  }

  int64_t input_size_;
  int64_t output_size_;
  PatchCopier copy_input_;
  PatchCopier copy_output_;
  HalfCodec input_codec_;
  HalfCodec output_codec_;
  CastLoop cast_;
  int64_t total_size_;
  bool converts_;
};

// Folds any number of patches of one extent, element by element. It reads a group of them at once,
// which keeps the totals in registers and gives the prefetcher several streams.
class Accumulator {
 public:
  enum class Order : uint8_t {
    kLeftToRight,
    kByGroup,  // Each group is folded on its own first, which rounds less.
  };

  Accumulator(const FoldLoops& loops, const TotalsCodec& codec, Extent extent, Order order)
      : loops_(loops), codec_(codec), extent_(extent), order_(order) {}

  void Add(Patch patch) {
    if (count_ == kMaxArrays) Flush();
    const std::byte* array = codec_.ReadsInPlace(patch, extent_) ? patch.data : Stage(patch);
    group_[count_++] = array;
  }

  // The result may be the very memory of a patch: each element is written after it is last read.
  // `may_stream` allows stores that bypass the cache, which the caller must fence.
  void Finish(std::byte* totals, bool may_stream = false);
  void FinishInto(Patch output, bool may_stream = false);

 private:
  const std::byte* Stage(Patch patch);
  void Flush();

  const FoldLoops& loops_;
  const TotalsCodec& codec_;
  Extent extent_;
  Order order_;
  std::array<const std::byte*, kMaxArrays> group_;
  size_t count_ = 0;
  bool has_totals_ = false;
  int64_t staged_bytes_ = 0;
  TotalsBuffer totals_;
  alignas(kCacheLine) std::byte staged_[2 * kTotalsBytes];
};

}  // namespace pten::cpu
