// The two loops of a reduction, for any functor and type.
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/reduce/fold_loops.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// kBytes of totals in one register. The compiler vectorises the functor over its lanes, whatever
// their type, but would keep a plain array of them in memory.
template <class Functor, class T, int64_t kBytes>
struct Totals {
  // A bool is read and written as a byte, of which any non-zero value is true.
  using Lane = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;
  using Word = hwy::UnsignedFromSize<std::min<size_t>(sizeof(T), 8)>;
  using Bits [[gnu::vector_size(kBytes)]] = Word;
  static constexpr int64_t kLanes = kBytes / int64_t{sizeof(T)};

  static HWY_INLINE Totals Load(const void* from) {
    Totals totals;
    std::memcpy(&totals.bits, from, kBytes);
    return totals;
  }
  HWY_INLINE void Store(void* to) const { std::memcpy(to, &bits, kBytes); }

  static HWY_INLINE Totals Identity() {
    Lane lanes[kLanes];
#pragma GCC unroll 64
    for (Lane& lane : lanes) lane = Functor::template Identity<T>();
    return Load(lanes);
  }

  HWY_INLINE void Join(Totals other) {
    Lane mine[kLanes];
    Lane others[kLanes];
    Store(mine);
    other.Store(others);
#pragma omp simd
    for (int64_t i = 0; i < kLanes; ++i) {
      mine[i] = Functor()(static_cast<T>(mine[i]), static_cast<T>(others[i]));
    }
    *this = Load(mine);
  }

  // The identity in each lane where `mask` is clear.
  HWY_INLINE Totals Where(Totals mask) const {
    return {(bits & mask.bits) | (Identity().bits & ~mask.bits)};
  }

  // Joins the halves until one lane is left.
  HWY_INLINE void StoreTotal(std::byte* to) const {
    if constexpr (kLanes == 1) {
      Store(to);
    } else {
      using Half = Totals<Functor, T, kBytes / 2>;
      std::byte bytes[kBytes];
      Store(bytes);
      Half half = Half::Load(bytes);
      half.Join(Half::Load(bytes + kBytes / 2));
      half.StoreTotal(to);
    }
  }

  Bits bits;
  static_assert(sizeof(Bits) == kBytes);
};

// `Call` is Functor(T), as one type so that it can pass through Highway's macros.
template <class Call>
class Fold;

template <class Functor, class T>
class Fold<Functor(T)> {
 public:
  static void Arrays(const std::byte* const* arrays, int count, int64_t length, std::byte* totals) {
    const int64_t end = length * kSize;
    int64_t at = Strips<kVectorBytes, 8>(arrays, count, 0, end, totals);
    at = Strips<kVectorBytes, 1>(arrays, count, at, end, totals);
    if (kVectorBytes > 16) at = Strips<16, 1>(arrays, count, at, end, totals);
    if (kSize < 16) Strips<kSize, 1>(arrays, count, at, end, totals);
  }

  static void Rows(const std::byte* first, int64_t row_stride, Extent extent, std::byte* totals) {
    const int64_t bytes = extent.cols * kSize;
    if (bytes > 8 * kVectorBytes) return LongRows(first, row_stride, extent.rows, bytes, totals);
    if constexpr (kSize == 4) {
      int64_t done = 0;
      if (row_stride == bytes && extent.cols == 2) done = TinyRows<2>(first, extent.rows, totals);
      if (row_stride == bytes && extent.cols == 3) done = TinyRows<3>(first, extent.rows, totals);
      if (row_stride == bytes && extent.cols == 4) done = TinyRows<4>(first, extent.rows, totals);
      if (done == extent.rows) return;
      first += done * row_stride;
      totals += done * kSize;
      extent.rows -= done;
    }
    // One lane at a time, the rows that TinyRows left round as its own do.
    if ((kSize == 4 && extent.cols == 4) || bytes < 16)
      return ShortRows<kSize>(first, row_stride, extent.rows, bytes, totals);
    if (bytes < kMedium) return ShortRows<16>(first, row_stride, extent.rows, bytes, totals);
    ShortRows<kMedium>(first, row_stride, extent.rows, bytes, totals);
  }

 private:
  static constexpr int64_t kSize = sizeof(T);
  static constexpr int64_t kMedium = std::min<int64_t>(kVectorBytes, 32);
  static constexpr int64_t kStep = 4 * kVectorBytes;
  static constexpr int64_t kMaxStretch = kMaxFoldedRowBytes / 2;

  template <int64_t kBytes>
  using Vector = Totals<Functor, T, kBytes>;
  using Wide = Vector<kVectorBytes>;

  // Does as many strips of kCount vectors as fit before `end`, and returns where it stopped.
  template <int64_t kBytes, int64_t kCount>
  static HWY_INLINE int64_t Strips(const std::byte* const* arrays, int count, int64_t at,
                                   int64_t end, std::byte* totals) {
    using V = Vector<kBytes>;
    for (; at + kCount * kBytes <= end; at += kCount * kBytes) {
      V strip[kCount];
#pragma GCC unroll 8
      for (V& vector : strip) vector = V::Identity();
      for (int k = 0; k < count; ++k) {
#pragma GCC unroll 8
        for (int64_t i = 0; i < kCount; ++i) strip[i].Join(V::Load(arrays[k] + at + i * kBytes));
      }
#pragma GCC unroll 8
      for (int64_t i = 0; i < kCount; ++i) strip[i].Store(totals + at + i * kBytes);
    }
    return at;
  }

  // The last vector of a row overlaps the one before it. This selects its lanes that are new.
  template <int64_t kBytes>
  static HWY_INLINE Vector<kBytes> TailMask(int64_t row_bytes) {
    uint8_t zeros_then_ones[2 * kBytes];
    std::memset(zeros_then_ones, 0, kBytes);
    std::memset(zeros_then_ones + kBytes, 0xff, kBytes);
    return Vector<kBytes>::Load(zeros_then_ones + (row_bytes - 1) % kBytes + 1);
  }

  // Joins the bytes from `at` on to `total`, and stores the sum of its lanes.
  template <int64_t kBytes, class V = Vector<kBytes>>
  static HWY_INLINE void FinishRow(const std::byte* row, int64_t at, int64_t bytes, V total, V mask,
                                   std::byte* to) {
#pragma GCC unroll 1
    for (; at + kBytes < bytes; at += kBytes) total.Join(V::Load(row + at));
    total.Join(V::Load(row + bytes - kBytes).Where(mask));
    total.StoreTotal(to);
  }

  template <int64_t kBytes>
  static HWY_INLINE void ShortRows(const std::byte* row, int64_t row_stride, int64_t rows,
                                   int64_t bytes, std::byte* totals) {
    const auto mask = TailMask<kBytes>(bytes);
    for (; rows > 0; --rows, row += row_stride, totals += kSize) {
      FinishRow<kBytes>(row, 0, bytes, Vector<kBytes>::Identity(), mask, totals);
    }
  }

  // The totals of kStreams stretches of whole steps, `gap` apart. Each has four running totals,
  // which hide the latency of the operation, and start afresh with each run.
  template <size_t kStreams>
  static HWY_INLINE std::array<Wide, kStreams> Stretches(const std::byte* first, int64_t gap,
                                                         int64_t bytes) {
    constexpr int64_t kRunBytes = kMaxStretch / kMaxRun;
    constexpr int64_t kRunning = 4 * kStreams;
    std::array<Wide, kStreams> totals;
#pragma GCC unroll 2
    for (Wide& total : totals) total = Wide::Identity();
    for (int64_t at = 0; at < bytes;) {
      Wide run[kRunning];
#pragma GCC unroll 8
      for (Wide& vector : run) vector = Wide::Identity();
      for (const int64_t end = std::min(bytes, at + kRunBytes); at < end; at += kStep) {
#pragma GCC unroll 8
        for (int64_t i = 0; i < kRunning; ++i) {
          run[i].Join(Wide::Load(first + i / 4 * gap + at + i % 4 * kVectorBytes));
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
    return totals;
  }

  // Memory delivers two distant streams faster than one. They are rows from the two halves of the
  // block, or the two halves of a very long row.
  static HWY_INLINE void LongRows(const std::byte* first, int64_t row_stride, int64_t rows,
                                  int64_t bytes, std::byte* totals) {
    const Wide mask = TailMask<kVectorBytes>(bytes);
    const bool splits = bytes > kMaxStretch;
    const int64_t stretch = (bytes - 1) / (splits ? 2 : 1) / kStep * kStep;
    const auto finish = [&](int64_t row, int64_t at, Wide total) {
      FinishRow<kVectorBytes>(first + row * row_stride, at, bytes, total, mask,
                              totals + row * kSize);
    };
    const int64_t pairs = splits ? rows : rows / 2;
    const int64_t gap = splits ? stretch : pairs * row_stride;
    for (int64_t row = 0; row < pairs; ++row) {
      auto [low, high] = Stretches<2>(first + row * row_stride, gap, stretch);
      if (splits) {
        low.Join(high);
      } else {
        finish(pairs + row, stretch, high);
      }
      finish(row, splits ? 2 * stretch : stretch, low);
    }
    if (!splits && rows % 2 != 0) {
      finish(rows - 1, stretch, Stretches<1>(first + (rows - 1) * row_stride, 0, stretch)[0]);
    }
  }

  // Packed rows of 32-bit lanes, a vector of rows at a time. Returns how many rows it did.
  template <int64_t kCols>
  static HWY_INLINE int64_t TinyRows(const std::byte* first, int64_t rows, std::byte* totals) {
    const hn::ScalableTag<uint32_t> d;
    constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(d));
    using V = Vector<kLanes * kSize>;
    int64_t row = 0;
    for (; row + kLanes <= rows; row += kLanes) {
      const uint32_t* from = As<uint32_t>(first) + row * kCols;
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
};

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
