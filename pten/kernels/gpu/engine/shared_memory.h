// A block's shared memory. Kernels use these two and never a bare `__shared__`, so that the
// emulator, which has its own definitions, can poison the memory for each block.
#pragma once

#include <cuda_runtime.h>

#include <type_traits>

#ifdef __CUDACC__

// PT_SHARED(tile, float[32][33]);
#define PT_SHARED(name, ...) __shared__ std::type_identity_t<__VA_ARGS__> name

namespace pten::gpu {

// The `shared_bytes` of the launch, aligned to 16.
template <class T>
__device__ T* DynamicShared() {
  extern __shared__ __align__(16) unsigned char dynamic_shared[];
  return reinterpret_cast<T*>(dynamic_shared);
}

}  // namespace pten::gpu

#endif
