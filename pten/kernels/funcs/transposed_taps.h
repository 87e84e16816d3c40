#pragma once

#include <cstdint>

#include "pten/core/macros.h"

namespace pten::funcs {

// One axis of the transposed convolution in MXNet's bilinear UpSampling. Output j has the pixel
// (j + padding) / scale, and the remainder is its phase. It takes weight `phase` of that pixel, and
// weight `phase + scale` of the one before.
template <class Index>
struct TransposedTaps {
  Index scale;

  PT_HOST_DEVICE Index padding() const { return scale / 2; }
  PT_HOST_DEVICE Index side() const { return 2 * scale - scale % 2; }

  // With an odd scale, the last phase lies on a pixel's centre, and reads that pixel alone.
  PT_HOST_DEVICE bool HasEarlierTap(Index phase) const { return phase + scale < side(); }
};

}  // namespace pten::funcs
