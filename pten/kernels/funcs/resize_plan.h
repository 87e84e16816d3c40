// Turns the options of `interpolate` into a rule for each axis. What the conventions mean is
// decided here, once for all backends.
#pragma once

#include <absl/container/inlined_vector.h>

#include "pten/core/meta_tensor.h"
#include "pten/infermeta/resize_options.h"
#include "pten/kernels/funcs/blend_result.h"
#include "pten/kernels/funcs/taps.h"

namespace pten::funcs {

struct AxisPlan {
  int axis;
  TapAxis taps;  // The nearest modes use its sizes and coordinates only.
};

using AxisPlans = absl::InlinedVector<AxisPlan, 3>;

struct ResizePlan {
  AxisPlans axes;  // Without those that are copied as they are.
  bool is_nearest;
  NearestRounding nearest_rounding;
  IntegerRounding integer_rounding;
};

// `x` is not empty, and infermeta has accepted the options.
ResizePlan PlanResize(const MetaTensor& x, const InterpolateOptions& options);

}  // namespace pten::funcs
