// The loops of cumsum. Each writes carries[line] plus the running sums of a line, and leaves the
// sum of all of it, without the carry, in totals[line].
#include <algorithm>
#include <type_traits>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/reduce/line_block.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// `Call` is Sum(T), as one type so that it can pass through Highway's macros.
template <class Call>
struct Scan;

template <class Sum, class T>
struct Scan<Sum(T)> {
  static void Rows(const LineBlock& block, bool exclusive, const Sum* carries, Sum* totals) {
    const auto [rows, cols] = block.extent;
    for (int64_t row = 0; row < rows; ++row) {
      const T* const from = block.input_row<T>(row);
      T* const to = block.output_row<T>(row);
      const Sum carry = carries[row];
      Sum total = 0;
      int64_t i = 0;
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
      if constexpr (std::is_floating_point_v<T>) {
        i = cols / 4 * 4;
        total = ByFours(from, to, i, exclusive, carry);
      }
#endif
#pragma GCC unroll 2
      for (; i < cols; ++i) to[i] = Step(from[i], exclusive, carry, &total);
      totals[row] = total;
    }
  }

  static void Columns(const LineBlock& block, bool exclusive, const Sum* carries, Sum* totals) {
    const auto [rows, cols] = block.extent;
    std::fill_n(totals, cols, Sum(0));
    for (int64_t row = 0; row < rows; ++row) {
      const T* const from = block.input_row<T>(row);
      T* const to = block.output_row<T>(row);
      const int64_t count = cols;
#pragma omp simd
      for (int64_t i = 0; i < count; ++i) to[i] = Step(from[i], exclusive, carries[i], totals + i);
    }
  }

 private:
  static HWY_INLINE T Step(T term, bool exclusive, Sum carry, Sum* total) {
    const Sum before = *total;
    const auto after = static_cast<Sum>(before + term);
    *total = after;
    return static_cast<T>(carry + (exclusive ? before : after));
  }

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  // Four terms are scanned among themselves, so that only one addition waits for the four before.
  static HWY_INLINE double ByFours(const T* from, T* to, int64_t count, bool exclusive,
                                   double carry) {
    const hn::FixedTag<double, 4> d;
    const hn::Rebind<T, decltype(d)> stored;
    auto total = hn::Zero(d);
    for (int64_t i = 0; i < count; i += 4) {
      auto terms = hn::Zero(d);
      if constexpr (std::is_same_v<T, float>) {
        terms = hn::PromoteTo(d, hn::LoadU(stored, from + i));
      } else {
        terms = hn::LoadU(stored, from + i);
      }
      const auto evens = hn::InterleaveLower(d, hn::Zero(d), terms);  // 0, a, 0, c.
      const auto in_pairs = terms + evens;                            // a, a + b, c, c + d.
      const auto pairs = hn::InterleaveUpper(d, in_pairs, in_pairs);  // a + b twice, c + d twice.
      const auto own = (exclusive ? evens : in_pairs) + hn::ConcatLowerLower(d, pairs, hn::Zero(d));
      const auto sums = hn::Set(d, carry) + (total + own);
      if constexpr (std::is_same_v<T, float>) {
        hn::StoreU(hn::DemoteTo(stored, sums), stored, to + i);
      } else {
        hn::StoreU(sums, stored, to + i);
      }
      total += pairs + hn::SwapAdjacentBlocks(pairs);
    }
    return hn::GetLane(total);
  }
#endif
};

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
