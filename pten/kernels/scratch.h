#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

#include "pten/core/device_context.h"

namespace pten {

std::shared_ptr<Allocation> AllocateScratch(const DeviceContext& ctx, int64_t count, size_t size);

// An uninitialised array in the memory of the context's device. Throws ResourceExhausted if there
// is no room. On a GPU it may go out of scope as soon as the kernels that use it are launched.
template <class T>
class Scratch : public std::span<T> {
 public:
  static_assert(std::is_trivially_copyable_v<T>);

  Scratch() = default;
  Scratch(const DeviceContext& ctx, int64_t count)
      : memory_(AllocateScratch(ctx, count, sizeof(T))) {
    std::span<T>::operator=({static_cast<T*>(memory_->ptr()), static_cast<size_t>(count)});
  }

 private:
  std::shared_ptr<Allocation> memory_;
};

}  // namespace pten
