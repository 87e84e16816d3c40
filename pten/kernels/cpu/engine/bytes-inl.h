// Moving a run of bytes without a call, for runs too short or too many for memcpy.
#if defined(PTEN_BYTES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PTEN_BYTES_INL_H
#undef PTEN_BYTES_INL_H
#else
#define PTEN_BYTES_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// False where Highway would only emulate vectors, and plain loops are faster.
inline constexpr bool kHasVectors = HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128;
inline constexpr int64_t kVectorBytes = std::max<int64_t>(kHasVectors ? HWY_MAX_BYTES : 0, 16);

template <class T>
HWY_INLINE const T* As(const std::byte* bytes) {
  return reinterpret_cast<const T*>(bytes);
}
template <class T>
HWY_INLINE T* As(std::byte* bytes) {
  return reinterpret_cast<T*>(bytes);
}

template <int64_t kBytes>
HWY_INLINE void Move(const std::byte* from, std::byte* to) {
  if constexpr (kBytes > 16) {
    const hn::CappedTag<uint8_t, static_cast<size_t>(kBytes)> d;
    hn::StoreU(hn::LoadU(d, As<uint8_t>(from)), d, As<uint8_t>(to));
  } else {
    std::memcpy(to, from, kBytes);
  }
}

// In the widest pieces that fit. The last piece overlaps the one before, so there is no tail.
template <int64_t kPiece = kVectorBytes>
HWY_INLINE void MoveRun(const std::byte* from, std::byte* to, int64_t bytes) {
  if constexpr (kPiece > 1) {
    if (bytes < kPiece) return MoveRun<kPiece / 2>(from, to, bytes);
  }
  int64_t i = 0;
  if constexpr (kPiece == kVectorBytes) {
    for (; i + 2 * kPiece < bytes; i += 2 * kPiece) {
      Move<kPiece>(from + i, to + i);
      Move<kPiece>(from + i + kPiece, to + i + kPiece);
    }
  }
  if (i + kPiece < bytes) Move<kPiece>(from + i, to + i);
  Move<kPiece>(from + bytes - kPiece, to + bytes - kPiece);
}

#if HWY_TARGET != HWY_SCALAR
// Block i is the 16 bytes at `first + i * stride`.
template <class D>
HWY_INLINE hn::Vec<D> LoadBlocks(D d, const std::byte* first, int64_t stride) {
  constexpr int64_t kHalf = hn::MaxLanes(D()) * sizeof(hn::TFromD<D>) / 32;
  if constexpr (kHalf == 0) {
    return hn::LoadU(d, As<hn::TFromD<D>>(first));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, LoadBlocks(half, first + kHalf * stride, stride),
                       LoadBlocks(half, first, stride));
  }
}

// Transposes the square that each 16 bytes of `lines` make, by riffling the top half with the
// bottom log2(side) times.
template <class D>
HWY_INLINE void TransposeBlocks(D d, hn::Vec<D>* lines) {
  constexpr int64_t kSide = 16 / sizeof(hn::TFromD<D>);
#pragma GCC unroll 4
  for (int64_t round = 1; round < kSide; round *= 2) {
    hn::Vec<D> riffled[kSide];
    for (int64_t i = 0; i < kSide / 2; ++i) {
      riffled[2 * i] = hn::InterleaveLower(d, lines[i], lines[i + kSide / 2]);
      riffled[2 * i + 1] = hn::InterleaveUpper(d, lines[i], lines[i + kSide / 2]);
    }
    for (int64_t i = 0; i < kSide; ++i) lines[i] = riffled[i];
  }
}
#endif

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
