#pragma once

#include <cstddef>

#include "pten/core/allocator.h"
#include "pten/core/macros.h"

namespace pten {

/// Page-locked host memory, which a GPU can copy while the CPU goes on. It keeps freed blocks for
/// reuse, because locking pages is slow and unlocking them waits for the device.
PT_API Allocator* pinned_allocator();

/// The bytes of a GPU's memory that pten holds for reuse and no tensor is using.
PT_API size_t gpu_cached_bytes(int device = 0);

/// Waits for the GPUs that pten has used, and gives their kept memory and the kept pinned memory
/// back to the driver.
PT_API void release_gpu_cache();

}  // namespace pten
