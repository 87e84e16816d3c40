// The inner loops of `normalize`.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pten/backends/cpu/simd_target.h"
#include "pten/core/data_type.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/funcs/channel_map.h"

namespace pten::cpu {

// Maps `count` packed pixels of one channel, in the compute type of the result.
using ChannelLoop = void (*)(const funcs::ChannelMap<double>& map, const std::byte* from,
                             std::byte* to, int64_t count);

// From uint8 or any float, to any float.
ChannelLoop ChannelLoopFor(SimdTarget target, DataType from, DataType to);

// The least that a splitter takes: the widest vector of bytes.
inline constexpr int64_t kLeastSplitPixels = 4 * kMaxLanes;

// A copier for packed pixels into planes, whose rows are the channels. It reads each pixel once,
// where the general one makes a pass for each channel. Null if there is none for such pixels.
PatchCopier PixelSplitterFor(SimdTarget target, int64_t element_size, int64_t channels);

}  // namespace pten::cpu
