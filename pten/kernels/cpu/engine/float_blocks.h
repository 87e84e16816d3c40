#pragma once

#include <cstdint>
#include <type_traits>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/cpu/engine/halves.h"

namespace pten::cpu {

// One thread's access to a contiguous tensor as its compute type `T`, up to `kCapacity` elements at
// a time. 16-bit floats pass through a buffer, so a loop needs no version for them.
template <class T, int64_t kCapacity>
class FloatBlocks {
 public:
  FloatBlocks(const CPUContext& ctx, const DenseTensor& tensor)
      : data_(tensor.unchecked_data()), codec_(HalfCodecFor(ctx.simd_target(), tensor.dtype())) {}

  // Valid until the next call.
  const T* Read(int64_t first, int64_t count) {
    if constexpr (kHasBuffer) {
      if (codec_.widen != nullptr) {
        codec_.widen(static_cast<const uint16_t*>(data_) + first, buffer_, count);
        return buffer_;
      }
    }
    return static_cast<const T*>(data_) + first;
  }

  // `fill` gets the address at which to put the elements.
  void Write(int64_t first, int64_t count, const auto& fill) {
    const bool is_half = kHasBuffer && codec_.narrow != nullptr;
    fill(is_half ? buffer_ : static_cast<T*>(data_) + first);
    if constexpr (kHasBuffer) {
      if (is_half) codec_.narrow(buffer_, static_cast<uint16_t*>(data_) + first, count);
    }
  }

 private:
  static constexpr bool kHasBuffer = std::is_same_v<T, float>;

  void* data_;
  HalfCodec codec_;
  T buffer_[kHasBuffer ? kCapacity : 1];
};

}  // namespace pten::cpu
