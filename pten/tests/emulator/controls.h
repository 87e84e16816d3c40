// What a test may ask of the emulator. The functions are weak, so they are null beside real CUDA.
#pragma once

#include <cstdint>

#include "pten/core/macros.h"

namespace pten::emulator {

// Kernels launched from now on run their blocks, warps and lanes from last to first.
[[gnu::weak]] PT_API void ReverseThreads(bool reverse);

// How many calls so far could have made the host wait for a device.
[[gnu::weak]] PT_API int64_t HostWaits();

}  // namespace pten::emulator
