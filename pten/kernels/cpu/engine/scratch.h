#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

#include "pten/core/check.h"
#include "pten/core/device_context.h"

namespace pten::cpu {

// An uninitialised array from the context's allocator. Throws ResourceExhausted if there is no
// room.
template <class T>
class Scratch : public std::span<T> {
 public:
  static_assert(std::is_trivially_copyable_v<T>);

  Scratch() = default;
  Scratch(const DeviceContext& ctx, int64_t count) {
    size_t bytes = 0;
    if (!__builtin_mul_overflow(count, sizeof(T), &bytes))
      memory_ = ctx.allocator()->Allocate(bytes);
    PT_CHECK(memory_ != nullptr, kResourceExhausted,
             "cannot allocate {:.0f} bytes of scratch space",
             static_cast<double>(count) * sizeof(T));
    std::span<T>::operator=({static_cast<T*>(memory_->ptr()), static_cast<size_t>(count)});
  }

 private:
  std::shared_ptr<Allocation> memory_;
};

}  // namespace pten::cpu
