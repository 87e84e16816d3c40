#include "pten/kernels/cpu/engine/channel_loops.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/channel_loops-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

ChannelLoop ChannelLoopFor(SimdTarget target, DataType from, DataType to) {
  return PT_FOR_TARGET(target, PickChannelLoop)(from, to);
}

PatchCopier PixelSplitterFor(SimdTarget target, int64_t element_size, int64_t channels) {
  return PT_FOR_TARGET(target, PickSplitter)(element_size, channels);
}

}  // namespace pten::cpu
