// The two loops of a reduction, which the compiler vectorises for each target.
#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "pten/kernels/cpu/engine/fold_loops.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// `Call` is Functor(T), as one type so that it can pass through Highway's macros.
template <class Call>
class Fold;

template <class Functor, class T>
class Fold<Functor(T)> {
 public:
  static void Arrays(const std::byte* const* arrays, int count, int64_t length, std::byte* totals) {
    int64_t i = 0;
    Strips<kStrip>(arrays, count, length, totals, &i);
    Strips<kNarrow>(arrays, count, length, totals, &i);
    Strips<1>(arrays, count, length, totals, &i);
  }

  static void Rows(const std::byte* first, int64_t row_stride, Extent extent, std::byte* totals) {
    auto* out = reinterpret_cast<Stored*>(totals);
    if (row_stride == extent.cols * kSize) {
      if (extent.cols == 2) return TinyRows<2>(At(first), extent.rows, out);
      if (extent.cols == 3) return TinyRows<3>(At(first), extent.rows, out);
      if (extent.cols == 4) return TinyRows<4>(At(first), extent.rows, out);
    }
    for (int64_t row = 0; row < extent.rows; ++row) {
      out[row] = Row(At(first + row * row_stride), extent.cols);
    }
  }

 private:
  // A bool is read and written as a byte, of which any non-zero value is true.
  using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

  static constexpr int64_t kSize = sizeof(T);
  static constexpr int64_t kNarrow = 32 / kSize;
  static constexpr int64_t kWide = 128 / kSize;  // Enough vectors to hide an addition's latency.
  static constexpr int64_t kStrip = (HWY_MAX_BYTES > 16 ? 256 : 128) / kSize;

  static HWY_INLINE const Stored* At(const std::byte* bytes) {
    return reinterpret_cast<const Stored*>(bytes);
  }
  static HWY_INLINE Stored Identity() { return Functor::template Identity<T>(); }
  static HWY_INLINE Stored Join(Stored a, Stored b) {
    return Functor()(static_cast<T>(a), static_cast<T>(b));
  }

  // Independent running totals, in vector registers.
  template <int64_t kCount>
  struct Lanes {
    HWY_INLINE Lanes() {
      for (Stored& total : totals) total = Identity();
    }
    HWY_INLINE void Add(const Stored* terms) {
#pragma omp simd
      for (int64_t i = 0; i < kCount; ++i) totals[i] = Join(totals[i], terms[i]);
    }

    // Joins the halves until `kFewer` are left.
    template <int64_t kFewer>
    HWY_INLINE Lanes<kFewer> Shrink() const {
      if constexpr (kFewer == kCount) {
        return *this;
      } else {
        Lanes<kCount / 2> half;
#pragma omp simd
        for (int64_t i = 0; i < kCount / 2; ++i) {
          half.totals[i] = Join(totals[i], totals[kCount / 2 + i]);
        }
        return half.template Shrink<kFewer>();
      }
    }

    Stored totals[kCount];
  };

  // Advances `*position` by as many whole strips as fit.
  template <int64_t kCount>
  static HWY_INLINE void Strips(const std::byte* const* arrays, int count, int64_t length,
                                std::byte* totals, int64_t* position) {
    for (int64_t& i = *position; i + kCount <= length; i += kCount) {
      Lanes<kCount> lanes;
      for (int k = 0; k < count; ++k) lanes.Add(At(arrays[k]) + i);
      Stored* out = reinterpret_cast<Stored*>(totals) + i;
#pragma omp simd
      for (int64_t lane = 0; lane < kCount; ++lane) out[lane] = lanes.totals[lane];
    }
  }

  // With the length a constant, the compiler does a vector of rows at once, by shuffles.
  template <int64_t kCols>
  static HWY_INLINE void TinyRows(const Stored* HWY_RESTRICT x, int64_t rows,
                                  Stored* HWY_RESTRICT out) {
    for (int64_t row = 0; row < rows; ++row) {
      Stored total = Identity();
      for (int64_t col = 0; col < kCols; ++col) total = Join(total, x[row * kCols + col]);
      out[row] = total;
    }
  }

  static HWY_INLINE Stored Row(const Stored* x, int64_t length) {
    constexpr int64_t kRun = kMaxFoldedRowBytes / kSize / kMaxRun;
    int64_t i = 0;
    Stored total = Identity();
    if (length >= kNarrow) {
      Lanes<kNarrow> narrow;
      while (i + kWide <= length) {
        Lanes<kWide> wide;
        for (const int64_t end = std::min(length, i + kRun); i + kWide <= end; i += kWide) {
          wide.Add(x + i);
        }
        narrow.Add(wide.template Shrink<kNarrow>().totals);
      }
      for (; i + kNarrow <= length; i += kNarrow) narrow.Add(x + i);
      total = narrow.template Shrink<1>().totals[0];
    }
    for (; i < length; ++i) total = Join(total, x[i]);
    return total;
  }
};

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
