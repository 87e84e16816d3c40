// A sweep turns from its input to its output and back every few kilobytes. That is too often for
// the hardware to run ahead of either, so its loops ask for memory themselves.
#pragma once

#include <cstdint>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/prefetch.h"

namespace pten::cpu {

// How many bytes from its loads and from its stores a loop prefetches, or 0 for no need.
struct Lookahead {
  int64_t reads = 0;
  int64_t writes = 0;
};

// How far on in memory a walk over runs of `bytes`, `stride` apart, is after about `distance`
// bytes.
inline int64_t OffsetAfter(int64_t bytes, int64_t stride, int64_t distance) {
  return stride == bytes ? distance : CeilDiv(distance, bytes) * stride;
}

}  // namespace pten::cpu
