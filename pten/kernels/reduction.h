// What a reduction over axes does before any backend cuts it up.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>

#include "pten/core/dense_tensor.h"
#include "pten/core/device_context.h"
#include "pten/core/function_ref.h"
#include "pten/infermeta/reduce.h"

namespace pten {

// The dtype of the partial totals of a result of `dtype`.
inline DataType ComputeDataType(DataType dtype) {
  return dtype == DataType::FLOAT16 || dtype == DataType::BFLOAT16 ? DataType::FLOAT32 : dtype;
}

enum class Extreme : uint8_t { kMin, kMax };

// The bits to flip in totals of `dtype`, so that `extreme` becomes their funcs::Least. Integers are
// then compared as signed.
uint64_t FlipFor(Extreme extreme, DataType dtype);

// How many elements of `x` go into each of `out`.
inline int64_t TermsOf(const DenseTensor& x, const DenseTensor& out) {
  return x.numel() == 0 ? 0 : x.numel() / out.numel();
}

// The mean of integers is that in float64, truncated.
void TruncatedMean(const DeviceContext& ctx, const DenseTensor& x, const IntArray& axis,
                   bool keepdim, DenseTensor* out);

// The axes in the input's memory order, and merged where they are adjacent. None has size 1.
struct Reduction {
  struct Axis {
    int64_t size = 1;
    int64_t stride = 0;  // In bytes, and never negative.
    int64_t out_stride = 0;
  };
  using Axes = absl::InlinedVector<Axis, kMaxRank>;

  // `x` is not empty. `out` has the rank of `x`, with size 1 where `axes` has a bit.
  Reduction(const DenseTensor& x, AxisSet axes, const DenseTensor& out);

  std::byte* input;
  std::byte* output;
  Axes kept;  // Innermost first.
  Axes reduced;

  // How many times each term counts, because of reduced axes with stride 0. They are not walked.
  int64_t repeats = 1;
};

// Outputs along a broadcast axis are all equal, so `reduce(reduction)` computes only the first, and
// `copy(from, to)` broadcasts it. `x` is not empty. `out` is contiguous, with or without `axes`.
void ReduceDistinct(Allocator* allocator, const DenseTensor& x, AxisSet axes,
                    const DenseTensor& out, FunctionRef<void(const Reduction&)> reduce,
                    FunctionRef<void(const DenseTensor&, const DenseTensor&)> copy);

}  // namespace pten
