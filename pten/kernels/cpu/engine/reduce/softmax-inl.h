// The loops of softmax. The last vector of a row overlaps the one before it, so it is computed
// first and stored last, which is right in place too.
#include <algorithm>
#include <limits>
#include <type_traits>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/exp-inl.h"
#include "pten/kernels/cpu/engine/prefetch.h"
#include "pten/kernels/cpu/engine/reduce/line_block.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// For blocks whose rows have at least a vector of `D`.
template <class D>
struct SoftmaxPasses {
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;
  static constexpr D d = {};
  static constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(D()));

  // A pivot is at least this, so that a segment of only -inf has a sum of 0 and not NaN.
  static constexpr T kLeastPivot = std::numeric_limits<T>::lowest();

  // e^(x - pivot) cannot overflow, and is 0 where it would be denormal, so one power of two does.
  static HWY_INLINE V Term(const T* x, V pivot) {
    const V shifted = hn::LoadU(d, x) - pivot;
    const SplitExp split(d, shifted, kExponentBias<T>);
    const V power = split.Power(d);
    const V least = hn::Set(d, std::is_same_v<T, float> ? -87 : -708);
    return hn::IfThenZeroElse(shifted < least, hn::MulAdd(split.excess, power, power));
  }

  // A NaN may be lost here, since it makes the sum NaN in any case.
  static HWY_INLINE T RowPivot(const T* row, int64_t last) {
    V tops[4];
    for (V& top : tops) top = hn::Max(hn::LoadU(d, row + last), hn::Set(d, kLeastPivot));
    int64_t i = 0;
    for (; i + 3 * kLanes < last; i += 4 * kLanes) {
#pragma GCC unroll 4
      for (int64_t k = 0; k < 4; ++k)
        tops[k] = hn::Max(tops[k], hn::LoadU(d, row + i + k * kLanes));
    }
    V top = hn::Max(hn::Max(tops[0], tops[1]), hn::Max(tops[2], tops[3]));
    for (; i < last; i += kLanes) top = hn::Max(top, hn::LoadU(d, row + i));
    return hn::GetLane(hn::MaxOfLanes(d, top));
  }

  static HWY_INLINE void ExponentiateRows(LineBlock block, T* pivots, T* sums) {
    constexpr int64_t kRun = 64 * kLanes;  // Longer sums go on in float64.
    const auto [rows, cols] = block.extent;
    const int64_t last = cols - kLanes;
    const auto is_repeated = hn::FirstN(d, static_cast<size_t>(RoundUp(last, kLanes) - last));
    const int64_t next_block = rows * cols * int64_t{sizeof(T)};
    for (int64_t row = 0; row < rows; ++row) pivots[row] = RowPivot(block.input_row<T>(row), last);
    for (int64_t row = 0; row < rows; ++row) {
      const T* const from = block.input_row<T>(row);
      T* const to = block.output_row<T>(row);
      const V pivot = hn::Set(d, pivots[row]);
      const V tail = Term(from + last, pivot);
      V run = hn::IfThenZeroElse(is_repeated, tail);
      double sum = 0;
      int64_t i = 0;
      do {
        for (const int64_t end = std::min(last, i + kRun); i < end; i += kLanes) {
          Prefetch<Cache::kL2>(from + i, next_block);
          const V terms = Term(from + i, pivot);
          hn::StoreU(terms, d, to + i);
          run += terms;
        }
        sum += hn::GetLane(hn::SumOfLanes(d, run));
        run = hn::Zero(d);
      } while (i < last);
      hn::StoreU(tail, d, to + last);
      sums[row] = static_cast<T>(sum);
    }
  }

  static HWY_INLINE void ExponentiateColumns(LineBlock block, T* pivots, T* sums) {
    const auto [rows, cols] = block.extent;
    const int64_t last = cols - kLanes;
    std::fill_n(pivots, cols, kLeastPivot);
    std::fill_n(sums, cols, T(0));
    for (int64_t row = 0; row < rows; ++row) {
      const T* const from = block.input_row<T>(row);
      const V tail = hn::Max(hn::LoadU(d, pivots + last), hn::LoadU(d, from + last));
      for (int64_t i = 0; i < last; i += kLanes) {
        hn::StoreU(hn::Max(hn::LoadU(d, pivots + i), hn::LoadU(d, from + i)), d, pivots + i);
      }
      hn::StoreU(tail, d, pivots + last);
    }
    const int64_t next_block = cols * int64_t{sizeof(T)};
    for (int64_t row = 0; row < rows; ++row) {
      const T* const from = block.input_row<T>(row);
      T* const to = block.output_row<T>(row);
      const V tail = Term(from + last, hn::LoadU(d, pivots + last));
      const V tail_sums = hn::LoadU(d, sums + last) + tail;
      for (int64_t i = 0; i < last; i += kLanes) {
        Prefetch<Cache::kL2>(from + i, next_block);
        const V terms = Term(from + i, hn::LoadU(d, pivots + i));
        hn::StoreU(terms, d, to + i);
        hn::StoreU(hn::LoadU(d, sums + i) + terms, d, sums + i);
      }
      hn::StoreU(tail, d, to + last);
      hn::StoreU(tail_sums, d, sums + last);
    }
  }

  template <bool kByRow>
  static HWY_INLINE void Scale(LineBlock block, const T* factors) {
    const int64_t last = block.extent.cols - kLanes;
    for (int64_t row = 0; row < block.extent.rows; ++row) {
      const T* const from = block.input_row<T>(row);
      T* const to = block.output_row<T>(row);
      const V own = hn::Set(d, factors[kByRow ? row : 0]);
      const V tail = hn::LoadU(d, from + last) * (kByRow ? own : hn::LoadU(d, factors + last));
#pragma GCC unroll 2
      for (int64_t i = 0; i < last; i += kLanes) {
        hn::StoreU(hn::LoadU(d, from + i) * (kByRow ? own : hn::LoadU(d, factors + i)), d, to + i);
      }
      hn::StoreU(tail, d, to + last);
    }
  }

  static HWY_INLINE void Exponentiate(const LineBlock& block, bool by_row, T* pivots, T* sums) {
    by_row ? ExponentiateRows(block, pivots, sums) : ExponentiateColumns(block, pivots, sums);
  }

  static HWY_INLINE void Scale(const LineBlock& block, bool by_row, const T* factors) {
    by_row ? Scale<true>(block, factors) : Scale<false>(block, factors);
  }
};

template <class T>
bool FillsVector(const LineBlock& block) {
  return kHasVectors && block.extent.cols >= kVectorBytes / int64_t{sizeof(T)};
}

// Writes e^(x - pivot), where the pivot of a line is its maximum, and gives the sum of each line.
template <class T>
void Exponentiate(const LineBlock& block, bool by_row, T* pivots, T* sums) {
  FillsVector<T>(block)
      ? SoftmaxPasses<hn::ScalableTag<T>>::Exponentiate(block, by_row, pivots, sums)
      : SoftmaxPasses<hn::CappedTag<T, 1>>::Exponentiate(block, by_row, pivots, sums);
}

// Multiplies each line by its factor.
template <class T>
void ScaleLines(const LineBlock& block, bool by_row, const T* factors) {
  FillsVector<T>(block) ? SoftmaxPasses<hn::ScalableTag<T>>::Scale(block, by_row, factors)
                        : SoftmaxPasses<hn::CappedTag<T, 1>>::Scale(block, by_row, factors);
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
