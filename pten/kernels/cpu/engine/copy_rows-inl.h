// The copies that write packed rows, a vector at a time. Their source is packed too, or constant,
// reversed or subsampled.
#include <algorithm>
#include <array>

#include "pten/kernels/cpu/engine/blocks-inl.h"
#include "pten/kernels/cpu/engine/tiles.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

inline constexpr int64_t kPrefetchBytes = 8 << 10;

// The hardware's prefetcher loses its way where a row ends. So each load also fetches from a later
// row, which is this many bytes away.
inline int64_t PrefetchDistance(Patch from, int64_t row_bytes) {
  return std::max<int64_t>(kPrefetchBytes / row_bytes, 1) * from.row_stride;
}

// For elements of any size. Each takes two pieces, which overlap.
template <int64_t kPiece = kVectorBytes>
void CopyShortRuns(Patch from, Patch to, Extent extent, int64_t bytes) {
  if constexpr (kPiece > 1) {
    if (bytes < kPiece) return CopyShortRuns<kPiece / 2>(from, to, extent, bytes);
  }
  for (int64_t row = 0; row < extent.rows; ++row) {
    const std::byte* source = from.at(row);
    std::byte* target = to.at(row);
    for (int64_t col = 0; col < extent.cols; ++col) {
      Move<kPiece>(source, target);
      Move<kPiece>(source + bytes - kPiece, target + bytes - kPiece);
      source += from.col_stride;
      target += to.col_stride;
    }
  }
}

// From here on the C library is faster: its string moves write cache lines without reading them.
inline constexpr int64_t kLibraryRun = 8 << 10;

// Each element is a run of `bytes`.
HWY_NOINLINE inline void CopyRuns(Patch from, Patch to, Extent extent, int64_t bytes) {
  if (bytes <= 2 * kVectorBytes) return CopyShortRuns(from, to, extent, bytes);
  const int64_t ahead = PrefetchDistance(Transposed(from), bytes);
  for (int64_t row = 0; row < extent.rows; ++row) {
    for (int64_t col = 0; col < extent.cols; ++col) {
      const std::byte* source = from.at(row, col);
      std::byte* target = to.at(row, col);
      if (bytes >= kLibraryRun) {
        std::memmove(target, source, static_cast<size_t>(bytes));
        continue;
      }
      ForEachBlock<1, kVectorBytes>(target, bytes, [=](int64_t i) HWY_ATTR {
        Prefetch(source + i, ahead);
        Prefetch(target + i, kStoreAhead);
        Move<kVectorBytes>(source + i, target + i);
      });
    }
  }
}

inline void CopyRows(Patch from, Patch to, int64_t rows, int64_t row_bytes) {
  CopyRuns(Transposed(from), Transposed(to), {1, rows}, row_bytes);
}

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
template <int64_t kSize, class D>
HWY_INLINE hn::Vec<D> ReverseElements(D d, hn::Vec<D> bytes) {
  alignas(16) static constexpr auto kIndices = [] {
    std::array<uint8_t, 16> indices = {};
    for (size_t i = 0; i < 16; ++i) indices[i] = static_cast<uint8_t>(i ^ (16 - kSize));
    return indices;
  }();
  return hn::ReverseBlocks(d, hn::TableLookupBytes(bytes, hn::LoadDup128(d, kIndices.data())));
}

// A vector of every kStep-th element from `first` on. A step above 1 also reads the gap that
// follows the last of them.
template <int64_t kSize, int64_t kStep, class D>
HWY_INLINE hn::Vec<D> LoadWithStep(D d, const std::byte* first) {
  using Word = hwy::UnsignedFromSize<std::min<int64_t>(kSize, 8)>;
  const hn::Repartition<Word, D> words;
  if constexpr (kStep == -1) {
    return ReverseElements<kSize>(d, hn::LoadU(d, As<uint8_t>(first + kSize) - hn::Lanes(d)));
  } else if constexpr (kStep == 0 && kSize == 16) {
    return hn::LoadDup128(d, As<uint8_t>(first));
  } else if constexpr (kStep == 0) {
    Word value;
    std::memcpy(&value, first, kSize);
    return hn::BitCast(d, hn::Set(words, value));
  } else if constexpr (kStep == 3) {
    hn::Vec<decltype(words)> wanted, second, third;
    hn::LoadInterleaved3(words, As<Word>(first), wanted, second, third);
    return hn::BitCast(d, wanted);
  } else {
    const auto half = [&](const std::byte* from) HWY_ATTR {
      if constexpr (kStep == 2) {
        return hn::BitCast(words, hn::LoadU(d, As<uint8_t>(from)));
      } else {
        return hn::BitCast(words, LoadWithStep<kSize, 2>(d, from));
      }
    };
    return hn::BitCast(d,
                       hn::ConcatEven(words, half(first + kStep / 2 * hn::Lanes(d)), half(first)));
  }
}

// Returns false, having done nothing, if the rows are too short for any vector.
template <int64_t kSize, int64_t kStep, int64_t kBytes = kVectorBytes>
bool CopyWithStep(Patch from, Patch to, Extent extent) {
  constexpr int64_t kLanes = kBytes / kSize;
  constexpr int64_t kStride = kStep * kSize;
  constexpr int64_t kPitch = std::max(kStride, kSize);
  // No gap need follow the last element of a row, so that one goes alone.
  const int64_t cols = extent.cols - (kStep > 1 ? 1 : 0);
  if (cols < kLanes) {
    if constexpr (kBytes > 16) return CopyWithStep<kSize, kStep, 16>(from, to, extent);
    return false;
  }
  const hn::FixedTag<uint8_t, kBytes> d;
  const int64_t ahead = PrefetchDistance(from, cols * kPitch);
  for (int64_t row = 0; row < extent.rows; ++row) {
    const std::byte* source = from.at(row);
    std::byte* target = to.at(row);
    if constexpr (kStep == 0) {
      const auto vector = LoadWithStep<kSize, 0>(d, source);
      ForEachBlock<kSize, kLanes>(target, cols, [&](int64_t i) HWY_ATTR {
        hn::StoreU(vector, d, As<uint8_t>(target + i * kSize));
      });
    } else {
      // Memory is faster upwards, so a reversed row too is fetched from its lowest address.
      const std::byte* lowest = kStep < 0 ? from.at(row, cols - 1) : source;
      ForEachBlock<kSize, kLanes>(target, cols, [&](int64_t i) HWY_ATTR {
        Prefetch(lowest + i * kPitch, ahead, kLanes * kPitch);
        Prefetch(target + i * kSize, kStoreAhead);
        hn::StoreU(LoadWithStep<kSize, kStep>(d, source + i * kStride), d,
                   As<uint8_t>(target + i * kSize));
      });
    }
    if constexpr (kStep > 1) Move<kSize>(source + cols * kStride, target + cols * kSize);
  }
  return true;
}
#else
// With the step a constant, the compiler uses what vectors there are.
template <int64_t kSize, int64_t kStep>
bool CopyWithStep(Patch from, Patch to, Extent extent) {
  for (int64_t row = 0; row < extent.rows; ++row) {
    const std::byte* HWY_RESTRICT source = from.at(row);
    std::byte* HWY_RESTRICT target = to.at(row);
    for (int64_t col = 0; col < extent.cols; ++col) {
      Move<kSize>(source + col * kStep * kSize, target + col * kSize);
    }
  }
  return true;
}
#endif

// Returns false, having done nothing, unless there is a vector loop for this source.
template <int64_t kSize>
bool CopySteppedRows(Patch from, Patch to, Extent extent) {
  if (from.col_stride == 0) return CopyWithStep<kSize, 0>(from, to, extent);
  if (from.col_stride == -kSize) return CopyWithStep<kSize, -1>(from, to, extent);
  if constexpr (kSize < 16) {
    if (from.col_stride == 2 * kSize) return CopyWithStep<kSize, 2>(from, to, extent);
    if (from.col_stride == 3 * kSize) return CopyWithStep<kSize, 3>(from, to, extent);
    if (from.col_stride == 4 * kSize) return CopyWithStep<kSize, 4>(from, to, extent);
  }
  return false;
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
