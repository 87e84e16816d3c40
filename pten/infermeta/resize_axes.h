// Which axes `interpolate` resizes, and to what. Infermeta and the kernels share it. Not installed.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>

#include "pten/core/meta_tensor.h"
#include "pten/infermeta/fraction.h"
#include "pten/infermeta/resize_options.h"

namespace pten {

struct ResizedAxis {
  int axis = 0;
  int64_t in = kUnknownDim;
  int64_t out = kUnknownDim;
  double scale = 0;  // The factor to sample by, or 0 if the sizes give it.
};

using ResizedAxisList = absl::InlinedVector<ResizedAxis, 3>;

// In the order of the entries of `size`. Throws if the sizes or the axes are wrong.
ResizedAxisList ResizedAxes(const MetaTensor& x, const InterpolateOptions& options);

// Whether `options` ask for something that the convention's own library cannot do.
bool UsesLowLevelOptions(const InterpolateOptions& options);

// The fraction that a scale in [2^-62, 2^62] stands for: 15 / 11 for the double nearest to that.
Fraction FractionOf(double scale);

}  // namespace pten
