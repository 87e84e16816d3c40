// Several elements in one access. A GPU reaches its bandwidth at 16 bytes a thread.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "pten/core/data_type.h"

namespace pten::gpu {

inline constexpr int kPackBytes = 16;

// The least that a GPU fetches from memory.
inline constexpr int64_t kSectorBytes = 32;

// How many of `T` fill the widest access.
template <class T>
inline constexpr int kPackLanes = kPackBytes / static_cast<int>(sizeof(T));

// One that is wider than an access takes several.
template <class T, int kLanes = kPackLanes<T>>
struct alignas(sizeof(T) * kLanes < kPackBytes ? sizeof(T) * kLanes : kPackBytes) Pack {
  __host__ __device__ T& operator[](int lane) { return lanes[lane]; }
  __host__ __device__ const T& operator[](int lane) const { return lanes[lane]; }

  T lanes[kLanes];
};

__host__ __device__ inline bool IsAligned(const void* address, size_t bytes = kPackBytes) {
  return reinterpret_cast<uintptr_t>(address) % bytes == 0;
}

// The address must be aligned as the Pack is.
template <int kLanes, class T>
__device__ Pack<T, kLanes> Load(const T* from) {
  return *reinterpret_cast<const Pack<T, kLanes>*>(from);
}

template <class T, int kLanes>
__device__ void Store(const Pack<T, kLanes>& pack, T* to) {
#ifdef __CUDA_ARCH__
  // nvcc stores a struct lane by lane, and may fail to join the stores. An integer stays whole.
  if constexpr (kLanes > 1 && (sizeof(pack) == 8 || sizeof(pack) == 16)) {
    uint64_t halves[2] = {};
    memcpy(halves, &pack, sizeof(pack));
    using Bits = std::conditional_t<sizeof(pack) == 8, uint64_t, __uint128_t>;
    *reinterpret_cast<Bits*>(to) = static_cast<Bits>(__uint128_t{halves[1]} << 64 | halves[0]);
    return;
  }
#endif
  *reinterpret_cast<Pack<T, kLanes>*>(to) = pack;
}

// Calls `visitor` with a type of `bytes` bytes, a power of two up to 16, that is aligned to its
// size. Beware that a complex number is aligned only to the size of its parts.
template <class Visitor>
decltype(auto) VisitBits(int64_t bytes, const Visitor& visitor) {
  switch (bytes) {
    case 1:
      return visitor(TypeTag<uint8_t>());
    case 2:
      return visitor(TypeTag<uint16_t>());
    case 4:
      return visitor(TypeTag<uint32_t>());
    case 8:
      return visitor(TypeTag<uint64_t>());
    default:
      return visitor(TypeTag<Pack<uint32_t>>());
  }
}

}  // namespace pten::gpu
