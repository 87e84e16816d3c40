#pragma once

#include <cstddef>

#include "pten/core/allocator.h"
#include "pten/core/macros.h"

namespace pten {

/// A cache line, and the widest vector.
inline constexpr size_t kCpuAlignment = 64;

/// pten's own host allocator. It keeps freed blocks for reuse, because the page faults of a fresh
/// block cost more than most kernels that fill it.
PT_API Allocator* default_cpu_allocator();

/// Bounds the bytes that are kept, at first 512 MiB, and returns the previous bound. The blocks
/// that have been idle longest go first.
PT_API size_t set_cpu_cache_limit(size_t bytes);

/// The bytes that are kept now.
PT_API size_t cpu_cached_bytes();

/// Gives every kept block back to the system.
PT_API void release_cpu_cache();

}  // namespace pten
