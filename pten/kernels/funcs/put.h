// How put_along_axis folds the values for one element.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "pten/core/data_type.h"
#include "pten/core/macros.h"
#include "pten/infermeta/indexing_options.h"
#include "pten/kernels/funcs/elementwise.h"

namespace pten::funcs {

// Halves are rounded once, after the last value.
template <class T>
using PutTotal = std::conditional_t<kIsHalf<T>, float, T>;

// NaN wins, and the earlier of two equals.
template <bool kLargest>
struct PutExtreme {
  template <class T>
  PT_HOST_DEVICE T operator()(T total, T value) const {
    const T extreme = (kLargest ? value > total : value < total) ? value : total;
    if constexpr (std::is_floating_point_v<T>) {
      // All ones are a NaN. Of a second choice, GCC would make two branches.
      using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
      return std::bit_cast<T>(std::bit_cast<Bits>(extreme) | (0 - Bits{std::isnan(value)}));
    } else {
      return extreme;
    }
  }
};

// Calls `visitor` with the functor of a reduction of `T`. A mean is a sum at first.
template <class T, class Visitor>
PT_HOST_DEVICE auto VisitPutFold(PutReduce reduce, const Visitor& visitor) {
  if (reduce == PutReduce::kMul || reduce == PutReduce::kMultiply) return visitor(Multiply());
  if constexpr (!kIsComplex<T>) {
    if (reduce == PutReduce::kAmin) return visitor(PutExtreme<false>());
    if (reduce == PutReduce::kAmax) return visitor(PutExtreme<true>());
  }
  return visitor(Add());
}

// What takes the place of an element that is not included.
template <class Total>
Total PutIdentity(PutReduce reduce) {
  if constexpr (!kIsComplex<Total>) {
    using Limits = std::numeric_limits<Total>;
    const Total highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
    if (reduce == PutReduce::kAmin) return highest;
    if (reduce == PutReduce::kAmax) return Limits::has_infinity ? Total(-highest) : Limits::min();
  }
  return Total(reduce == PutReduce::kMul || reduce == PutReduce::kMultiply ? 1 : 0);
}

template <class Total>
PT_HOST_DEVICE Total PutMean(Total sum, int64_t count) {
  if constexpr (std::is_floating_point_v<Total>) {
    return sum / static_cast<Total>(count);
  } else if constexpr (std::is_signed_v<Total>) {
    return static_cast<Total>(sum / count - (sum % count < 0 ? 1 : 0));
  } else {
    return static_cast<Total>(sum / static_cast<uint64_t>(count));
  }
}

}  // namespace pten::funcs
