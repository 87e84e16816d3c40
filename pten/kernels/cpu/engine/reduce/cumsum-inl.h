// The loops of cumsum. Each writes the running sums of a line, plus carries[line], and adds the sum
// of all of it to totals[line]. Either array may be null, and they may be the same.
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
      const Sum carry = carries != nullptr ? carries[row] : 0;
      Sum total = 0;
      int64_t i = 0;
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
      if constexpr (std::is_floating_point_v<T>) {
        i = cols / 4 * 4;
        if (i > 0) total = ByFours(from, to, i, exclusive, carry);
      }
#endif
#pragma GCC unroll 2
      for (; i < cols; ++i) {
        const Sum before = total;
        total = static_cast<Sum>(before + from[i]);
        to[i] = static_cast<T>(carry + (exclusive ? before : total));
      }
      if (totals != nullptr) totals[row] = static_cast<Sum>(totals[row] + total);
    }
  }

  static void Columns(const LineBlock& block, bool exclusive, const Sum* carries, Sum* totals) {
    const hn::ScalableTag<T> d;
    int64_t col = 0;
    if constexpr (kHasVectors) {
      col = Strips<4>(d, block, col, exclusive, carries, totals);
      col = Strips<1>(d, block, col, exclusive, carries, totals);
      if constexpr (kVectorBytes > 16) {
        col = Strips<1>(hn::Full128<T>(), block, col, exclusive, carries, totals);
      }
    }
    Strips<1>(hn::CappedTag<T, 1>(), block, col, exclusive, carries, totals);
  }

 private:
  // Does as many strips of kCount vectors as fit from `col` on, and returns where it stopped. The
  // rows are few, so they are added as `T`, which is twice as fast for float32.
  template <int64_t kCount, class D>
  static HWY_INLINE int64_t Strips(D d, LineBlock block, int64_t col, bool exclusive,
                                   const Sum* carries, Sum* totals) {
    constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(D()));
    constexpr int64_t kWidth = kCount * kLanes;
    for (; col + kWidth <= block.extent.cols; col += kWidth) {
      hn::Vec<D> starts[kCount];
      hn::Vec<D> sums[kCount];
      T lanes[kWidth];
      if (carries != nullptr) std::copy_n(carries + col, kWidth, lanes);
#pragma GCC unroll 4
      for (int64_t k = 0; k < kCount; ++k) {
        starts[k] = carries != nullptr ? hn::LoadU(d, lanes + k * kLanes) : hn::Zero(d);
        sums[k] = hn::Zero(d);
      }
      for (int64_t row = 0; row < block.extent.rows; ++row) {
        const T* const from = block.input_row<T>(row) + col;
        T* const to = block.output_row<T>(row) + col;
#pragma GCC unroll 4
        for (int64_t k = 0; k < kCount; ++k) {
          const auto terms = hn::LoadU(d, from + k * kLanes);
          if (exclusive) hn::StoreU(hn::Add(starts[k], sums[k]), d, to + k * kLanes);
          sums[k] = hn::Add(sums[k], terms);
          if (!exclusive) hn::StoreU(hn::Add(starts[k], sums[k]), d, to + k * kLanes);
        }
      }
      if (totals == nullptr) continue;
#pragma GCC unroll 4
      for (int64_t k = 0; k < kCount; ++k) hn::StoreU(sums[k], d, lanes + k * kLanes);
#pragma omp simd
      for (int64_t i = 0; i < kWidth; ++i)
        totals[col + i] = static_cast<Sum>(totals[col + i] + lanes[i]);
    }
    return col;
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
      const auto earlier = hn::ConcatLowerLower(d, pairs, hn::Zero(d));
      const auto own = exclusive ? earlier + evens : earlier + in_pairs;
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
