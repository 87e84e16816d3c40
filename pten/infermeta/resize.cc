#include "pten/infermeta/resize.h"

#include <algorithm>
#include <cmath>

#include "pten/core/check.h"
#include "pten/infermeta/resize_axes.h"
#include "pten/infermeta/rules.h"

namespace pten {
namespace {

using enum InterpolateMode;

void CheckEnums(const InterpolateOptions& options) {
  const auto check_if_set = [](const char* name, const auto& value) {
    if (value) CheckEnum(name, *value);
  };
  CheckEnum("mode", options.mode);
  CheckEnum("convention", options.convention);
  CheckEnum("keep_aspect_ratio_policy", options.keep_aspect_ratio_policy);
  check_if_set("coordinate_transformation_mode", options.coordinate_transformation_mode);
  check_if_set("coordinate_arithmetic", options.coordinate_arithmetic);
  check_if_set("nearest_mode", options.nearest_mode);
}

// How many axes the mode is for, or 0 for any number.
size_t AxisCountOf(const InterpolateOptions& options) {
  if (options.mode == kBilinear || options.mode == kBicubic) return 2;
  if (options.mode == kTrilinear) return 3;
  const bool as_in_paddle = options.convention == Convention::kPaddle && options.axes.empty();
  return options.mode == kLinear && as_in_paddle ? 1 : 0;
}

void CheckMode(const MetaTensor& x, const InterpolateOptions& options, size_t axis_count) {
  const InterpolateMode mode = options.mode;
  const size_t expected = AxisCountOf(options);
  PT_CHECK(expected == 0 || expected == axis_count, kInvalidArgument,
           "mode {} resizes {} of the axes, but x of shape {} has {} to resize", mode, expected,
           x.dims(), axis_count);
  const bool copies = mode == kNearest || mode == kNearestExact;
  PT_CHECK(copies || IsFloating(x.dtype()) || IsInteger(x.dtype()), kInvalidArgument,
           "mode {} needs floats or integers, but x is {}", mode, x.dtype());
  PT_CHECK(!options.antialias || !copies, kInvalidArgument, "antialias does not apply to mode {}",
           mode);
  PT_CHECK(mode != kArea || !options.coordinate_transformation_mode, kInvalidArgument,
           "coordinate_transformation_mode does not apply to mode area");
  const double a = options.cubic_coeff_a.value_or(0);
  PT_CHECK(std::isfinite(a), kInvalidArgument, "cubic_coeff_a must be finite, but is {}", a);
}

void CheckCoordinates(const InterpolateOptions& options, size_t axis_count) {
  PT_CHECK(options.align_mode == 0 || options.align_mode == 1, kInvalidArgument,
           "align_mode must be 0 or 1, but is {}", options.align_mode);
  const auto& transform = options.coordinate_transformation_mode;
  PT_CHECK(!transform || !options.align_corners || transform == CoordinateTransform::kAlignCorners,
           kInvalidArgument, "align_corners contradicts coordinate_transformation_mode {}",
           *transform);
  if (transform != CoordinateTransform::kTfCropAndResize) return;
  const FloatArray& roi = options.roi;
  PT_CHECK(roi.size() == 2 * axis_count, kInvalidArgument,
           "roi {} must have {} entries for tf_crop_and_resize", roi, 2 * axis_count);
  PT_CHECK(std::ranges::all_of(roi, [](double end) { return std::isfinite(end); }),
           kInvalidArgument, "roi {} must be finite", roi);
}

}  // namespace

void InterpolateInferMeta(const MetaTensor& x, const InterpolateOptions& options, MetaTensor* out) {
  CheckEnums(options);
  const ResizedAxisList axes = ResizedAxes(x, options);
  CheckMode(x, options, axes.size());
  CheckCoordinates(options, axes.size());

  DDim dims = x.dims();
  for (const ResizedAxis& axis : axes) dims[axis.axis] = axis.out;
  *out = MetaTensor(x.dtype(), dims, ResolveDataFormat(options.data_format, x));
}

}  // namespace pten
