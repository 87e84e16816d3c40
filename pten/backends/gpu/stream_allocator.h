#pragma once

#include <memory>

#include "pten/backends/gpu/gpu_stream.h"
#include "pten/core/allocator.h"

namespace pten::gpu {

// Takes memory from the device's pool, and gives it back, in the order of `stream`. Neither waits.
std::shared_ptr<Allocator> MakeStreamAllocator(int device, gpuStream_t stream);

// If such an allocator made `memory`, it is not reused before what `stream` has been given so far.
void RecordUse(Allocation& memory, gpuStream_t stream);

}  // namespace pten::gpu
