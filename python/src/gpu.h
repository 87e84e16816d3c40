// Streams, which Python knows as integers.
#pragma once

#include <cstdint>

#include "pten/backends/gpu/gpu_stream.h"

namespace pten::python {

inline gpuStream_t ToStream(intptr_t handle) {
  return reinterpret_cast<gpuStream_t>(handle);  // NOLINT(performance-no-int-to-ptr)
}

// Whether this thread is inside `pten.stream`.
bool HasOwnStream();

}  // namespace pten::python
