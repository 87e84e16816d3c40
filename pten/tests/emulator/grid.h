#pragma once

#include <cuda_runtime_api.h>

#include <functional>

namespace pten::emulator {

// Whether a card would take the launch.
bool IsWithinLimits(const cudaLaunchConfig_t& config);

// Calls `thread` for each thread of the grid, one block after another. Not re-entrant.
void RunGrid(const cudaLaunchConfig_t& config, const std::function<void()>& thread, bool reverse);

}  // namespace pten::emulator
