// FoldLoops::rows. The order of a row's additions depends on its length alone.
#include <array>

#include "pten/kernels/cpu/engine/reduce/fold_loops.h"
#include "pten/kernels/cpu/engine/reduce/totals-inl.h"
#include "pten/kernels/funcs/reduce.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// The last vector of a row overlaps the one before it. This selects its last `count` bytes.
template <int64_t kBytes>
HWY_INLINE const uint8_t* TailMask(int64_t count) {
  static constexpr auto kZerosThenOnes = [] {
    std::array<uint8_t, 2 * kBytes> bytes = {};
    std::fill(bytes.begin() + kBytes, bytes.end(), 0xff);
    return bytes;
  }();
  return kZerosThenOnes.data() + count;
}

// Sums rows of at least a vector of bools. One instruction adds each 8 bytes into 64 bits.
template <class D>
void CountTrue(D d, const std::byte* row, int64_t row_stride, Extent extent, uint64_t* totals) {
  const auto one = hn::Set(d, 1);
  const auto last_ones =
      hn::And(one, hn::LoadU(d, TailMask<kVectorBytes>(extent.cols % kVectorBytes)));
  const int64_t last = extent.cols - kVectorBytes;
  for (int64_t i = 0; i < extent.rows; ++i, row += row_stride) {
    auto total = hn::SumsOf8(hn::Min(hn::LoadU(d, As<uint8_t>(row) + last), last_ones));
#pragma GCC unroll 4
    for (int64_t at = 0; at <= last; at += kVectorBytes) {
      total = hn::Add(total, hn::SumsOf8(hn::Min(hn::LoadU(d, As<uint8_t>(row) + at), one)));
    }
    totals[i] = hn::GetLane(hn::SumOfLanes(hn::Repartition<uint64_t, D>(), total));
  }
}

template <class Functor, class T, class Term>
class RowFolder {
 public:
  static void Run(const std::byte* first, int64_t row_stride, Extent extent, std::byte* totals,
                  uint64_t flip) {
    RowFolder(flip).Fold(first, row_stride, extent, totals);
    if constexpr (funcs::kFlips<Functor>) {
      if (flip == 0) return;
      for (T& total : std::span(As<T>(totals), static_cast<size_t>(extent.rows))) {
        total = funcs::Flipped<Functor>(total, flip);
      }
    }
  }

 private:
  explicit RowFolder(uint64_t flip) : flip_(flip) {}

  HWY_INLINE void Fold(const std::byte* first, int64_t row_stride, Extent extent,
                       std::byte* totals) const {
    if constexpr (kCounts) {
      if (extent.cols >= kVectorBytes) {
        return CountTrue(hn::ScalableTag<uint8_t>(), first, row_stride, extent, As<T>(totals));
      }
    } else if (extent.cols > kShortVectors * Wide::kLanes) {
      return LongRows(first, row_stride, extent, totals);
    }
    const int64_t bytes = extent.cols * kSize;
    if constexpr (kSize == 4) {
      const bool is_packed = row_stride == extent.cols * int64_t{sizeof(Term)};
      int64_t done = 0;
      if (is_packed && extent.cols == 2) done = TinyRows<2>(first, extent.rows, totals);
      if (is_packed && extent.cols == 3) done = TinyRows<3>(first, extent.rows, totals);
      if (is_packed && extent.cols == 4) done = TinyRows<4>(first, extent.rows, totals);
      if (done == extent.rows) return;
      first += done * row_stride;
      totals += done * kSize;
      extent.rows -= done;
    }
    // One lane at a time, the rows that TinyRows left round as its own do.
    if ((kSize == 4 && extent.cols == 4) || bytes < 16)
      return ShortRows<kSize>(first, row_stride, extent, totals);
    if (bytes < kMedium) return ShortRows<16>(first, row_stride, extent, totals);
    if (bytes < kVectorBytes) return ShortRows<kMedium>(first, row_stride, extent, totals);
    ShortRows<kVectorBytes>(first, row_stride, extent, totals);
  }

  static constexpr int64_t kSize = sizeof(T);
  static constexpr int64_t kMedium = std::min<int64_t>(kVectorBytes, 32);
  // The longest row with one running total. An extreme does not round, and has little latency.
  static constexpr int64_t kShortVectors = funcs::kFlips<Functor> ? 16 : 8;
  static constexpr bool kCounts = std::is_same_v<funcs::Sum(uint64_t, bool), Functor(T, Term)>;

  template <int64_t kBytes>
  using Vector = Totals<Functor, T, kBytes>;
  using Wide = Vector<kVectorBytes>;
  static constexpr int64_t kStep = 4 * Wide::kLanes;

  template <class V>
  HWY_INLINE V Terms(const std::byte* row, int64_t at) const {
    return V::Widen(As<Term>(row) + at).Flipped(flip_);
  }

  // Joins to `total` the terms from `at` on, which is a multiple of its lanes.
  template <class V>
  HWY_INLINE V JoinRest(V total, const std::byte* row, int64_t at, int64_t cols) const {
    const int64_t rest = cols & (V::kLanes - 1);
#pragma GCC unroll 1
    for (; at < cols - rest; at += V::kLanes) total.Join(Terms<V>(row, at));
    if (rest != 0) {
      total.Join(Terms<V>(row, cols - V::kLanes).Where(V::Load(TailMask<sizeof(V)>(rest * kSize))));
    }
    return total;
  }

  // The lanes of the result are yet to be joined.
  template <class V>
  HWY_INLINE V ShortRow(const std::byte* row, int64_t cols) const {
    return JoinRest(Terms<V>(row, 0), row, V::kLanes, cols);
  }

  // Joining the lanes is most of the work, so four rows share their shuffles.
  template <int64_t kBytes, class V = Vector<kBytes>>
  HWY_INLINE void ShortRows(const std::byte* row, int64_t row_stride, Extent extent,
                            std::byte* totals) const {
    auto [rows, cols] = extent;
    if constexpr (std::is_floating_point_v<T> && V::kLanes >= 4) {
      for (; rows >= 4; rows -= 4, row += 4 * row_stride, totals += 4 * kSize) {
        V pairs[2];
#pragma GCC unroll 2
        for (int64_t i = 0; i < 2; ++i) {
          const V even = ShortRow<V>(row + 2 * i * row_stride, cols);
          pairs[i] =
              even.template Halved<V::kLanes>(ShortRow<V>(row + (2 * i + 1) * row_stride, cols));
        }
        V all = pairs[0].template Halved<V::kLanes / 2>(pairs[1]);
        if constexpr (V::kLanes >= 16) all = all.template Halved<4>(all);
        if constexpr (V::kLanes >= 8) all = all.template Halved<2>(all);
        all.Join(V::Identity());
        std::memcpy(totals, &all, 4 * kSize);
      }
    }
    for (; rows > 0; --rows, row += row_stride, totals += kSize) {
      V total = ShortRow<V>(row, cols);
      total.Join(V::Identity());
      total.StoreTotal(totals);
    }
  }

  // kRows rows at once. Each has four running totals, which hide the latency of the operation, and
  // start afresh with each run.
  template <int64_t kRows>
  HWY_INLINE void LongRowsAtOnce(const std::byte* first, int64_t row_stride, int64_t cols,
                                 std::byte* to, int64_t to_stride) const {
    constexpr int64_t kRun = kMaxFoldedRowBytes / kMaxRun / kSize;
    constexpr int64_t kRunning = 4 * kRows;
    const int64_t whole = cols / kStep * kStep;
    Wide totals[kRows];
#pragma GCC unroll 2
    for (Wide& total : totals) total = Wide::Identity();
    for (int64_t at = 0; at < whole;) {
      Wide run[kRunning];
#pragma GCC unroll 8
      for (Wide& vector : run) vector = Wide::Identity();
      for (const int64_t end = std::min(whole, at + kRun); at < end; at += kStep) {
#pragma GCC unroll 8
        for (int64_t i = 0; i < kRunning; ++i) {
          run[i].Join(Terms<Wide>(first + i / 4 * row_stride, at + i % 4 * Wide::kLanes));
        }
      }
#pragma GCC unroll 2
      for (int64_t i = 0; i < kRunning; i += 4) {
        run[i].Join(run[i + 1]);
        run[i + 2].Join(run[i + 3]);
        run[i].Join(run[i + 2]);
        totals[i / 4].Join(run[i]);
      }
    }
#pragma GCC unroll 2
    for (int64_t i = 0; i < kRows; ++i) {
      JoinRest(totals[i], first + i * row_stride, whole, cols).StoreTotal(to + i * to_stride);
    }
  }

  // Memory delivers two distant streams faster than one, so each half of the block gives a row.
  HWY_INLINE void LongRows(const std::byte* first, int64_t row_stride, Extent extent,
                           std::byte* totals) const {
    const auto [rows, cols] = extent;
    const int64_t half = rows / 2;
    for (int64_t row = 0; row < half; ++row) {
      LongRowsAtOnce<2>(first + row * row_stride, half * row_stride, cols, totals + row * kSize,
                        half * kSize);
    }
    if (rows % 2 != 0) {
      LongRowsAtOnce<1>(first + (rows - 1) * row_stride, 0, cols, totals + (rows - 1) * kSize, 0);
    }
  }

  // Packed rows of 32-bit lanes, a vector of rows at a time. Returns how many rows it did.
  template <int64_t kCols>
  HWY_INLINE int64_t TinyRows(const std::byte* first, int64_t rows, std::byte* totals) const {
    const hn::ScalableTag<uint32_t> d;
    constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(d));
    using V = Vector<kLanes * kSize>;
    int64_t row = 0;
    for (; row + kLanes <= rows; row += kLanes) {
      uint32_t from[kCols * kLanes];
#pragma GCC unroll 4
      for (int64_t i = 0; i < kCols * kLanes; i += kLanes) {
        Terms<V>(first, row * kCols + i).Store(from + i);
      }
      hn::Vec<decltype(d)> cols[kCols];
      if constexpr (kCols == 2) hn::LoadInterleaved2(d, from, cols[0], cols[1]);
      if constexpr (kCols == 3) hn::LoadInterleaved3(d, from, cols[0], cols[1], cols[2]);
      if constexpr (kCols == 4) hn::LoadInterleaved4(d, from, cols[0], cols[1], cols[2], cols[3]);
      V total = V::Identity();
#pragma GCC unroll 4
      for (const auto& col : cols) total.Join(V::Load(&col));
      total.Store(totals + row * kSize);
    }
    return row;
  }

  uint64_t flip_;
};

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
