#include "pten/infermeta/resize_axes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "pten/core/check.h"
#include "pten/infermeta/rules.h"

namespace pten {
namespace {

constexpr double kSizeLimit = 0x1p62;

ResizedAxisList ListAxes(const MetaTensor& x, const InterpolateOptions& options) {
  ResizedAxisList axes;
  const auto add = [&](int axis) { axes.push_back({.axis = axis, .in = x.dims()[axis]}); };
  if (options.axes.empty()) {
    PT_CHECK(x.rank() >= 3 && x.rank() <= 5, kInvalidArgument,
             "x must have rank 3, 4 or 5, but has shape {}", x.dims());
    const int first = IsChannelsLast(ResolveDataFormat(options.data_format, x)) ? 1 : 2;
    for (int i = 0; i < x.rank() - 2; ++i) add(first + i);
  }
  PT_CHECK(options.axes.all_known(), kInvalidArgument, "axes {} must be constants", options.axes);
  for (const int64_t given : options.axes) {
    const int axis = NormalizeAxis(given, x.rank());
    PT_CHECK(std::ranges::count(axes, axis, &ResizedAxis::axis) == 0, kInvalidArgument,
             "axes {} name axis {} twice", options.axes, axis);
    add(axis);
  }
  return axes;
}

int64_t ScaledSize(int64_t size, double scale, Convention convention) {
  PT_CHECK(scale > 0 && std::isfinite(scale), kInvalidArgument,
           "scale_factor must be positive and finite, but is {}", scale);
  if (size == kUnknownDim || size == 0) return size;
  const double product = static_cast<double>(size) * scale;
  PT_CHECK(product < kSizeLimit, kInvalidArgument, "scale_factor {} makes size {} too large", scale,
           size);
  const bool rounds = convention == Convention::kOpenCV || convention == Convention::kPillow;
  auto scaled = static_cast<int64_t>(rounds ? std::nearbyint(product) : product);
  if (convention == Convention::kExact && scale >= 1 / kSizeLimit) {
    const Fraction fraction = FractionOf(scale);
    scaled = static_cast<int64_t>(__int128_t{size} * fraction.numerator / fraction.denominator);
  }
  PT_CHECK(scaled > 0, kInvalidArgument, "scale_factor {} shrinks size {} to nothing", scale, size);
  return scaled;
}

void SetSize(const InterpolateOptions& options, size_t i, ResizedAxis* axis) {
  if (options.size.empty()) {
    if (options.scale_factor.size() == 1) i = 0;
    if (!options.scale_factor.known(i)) return;
    axis->scale = options.scale_factor[i];
    axis->out = ScaledSize(axis->in, axis->scale, options.convention);
  } else if (options.size.known(i)) {
    axis->out = options.size[i];
    PT_CHECK(axis->out > 0 || (axis->out == 0 && axis->in == 0), kInvalidArgument,
             "size {} must be positive", options.size);
  }
}

void KeepAspectRatio(const InterpolateOptions& options, ResizedAxisList* axes) {
  const bool not_larger = options.keep_aspect_ratio_policy == AspectRatioPolicy::kNotLarger;
  double scale = not_larger ? kSizeLimit : 0;
  bool known = true;
  for (const ResizedAxis& axis : *axes) {
    known &= axis.in != kUnknownDim && axis.out != kUnknownDim;
    if (axis.in == 0) continue;
    const double own = static_cast<double>(axis.out) / static_cast<double>(axis.in);
    scale = not_larger ? std::min(scale, own) : std::max(scale, own);
  }
  for (ResizedAxis& axis : *axes) {
    const double size = std::floor(scale * static_cast<double>(axis.in) + 0.5);
    PT_CHECK(!known || axis.in == 0 || (size >= 1 && size < kSizeLimit), kInvalidArgument,
             "size {} with keep_aspect_ratio_policy {} makes size {} too {}", options.size,
             options.keep_aspect_ratio_policy, axis.in, size < 1 ? "small" : "large");
    axis.out = known ? static_cast<int64_t>(size) : kUnknownDim;
    axis.scale = scale;
  }
}

}  // namespace

ResizedAxisList ResizedAxes(const MetaTensor& x, const InterpolateOptions& options) {
  ResizedAxisList axes = ListAxes(x, options);
  const IntArray& size = options.size;
  const FloatArray& scales = options.scale_factor;
  PT_CHECK(size.empty() != scales.empty(), kInvalidArgument,
           "exactly one of size and scale_factor must be given, but they are {} and {}", size,
           scales);
  PT_CHECK(size.empty() || size.size() == axes.size(), kInvalidArgument,
           "size {} must have {} entries for x of shape {}", size, axes.size(), x.dims());
  PT_CHECK(scales.size() <= 1 || scales.size() == axes.size(), kInvalidArgument,
           "scale_factor {} must have 1 or {} entries for x of shape {}", scales, axes.size(),
           x.dims());

  for (size_t i = 0; ResizedAxis & axis : axes) {
    SetSize(options, i++, &axis);
    // `axes` may name an empty batch, as long as it stays empty.
    PT_CHECK(axis.in != 0 || (!options.axes.empty() && axis.out <= 0), kInvalidArgument,
             "x of shape {} has an empty spatial axis", x.dims());
  }
  if (!size.empty() && options.keep_aspect_ratio_policy != AspectRatioPolicy::kStretch) {
    KeepAspectRatio(options, &axes);
  }
  if (options.recompute_scale_factor || options.convention == Convention::kPillow) {
    for (ResizedAxis& axis : axes) axis.scale = 0;
  }
  return axes;
}

bool UsesLowLevelOptions(const InterpolateOptions& options) {
  return !options.axes.empty() || options.coordinate_transformation_mode ||
         options.coordinate_arithmetic || options.nearest_mode || options.cubic_coeff_a ||
         options.exclude_outside;
}

// Euclid's algorithm gives the convergents of the continued fraction, each the best for the size of
// its denominator. The first that rounds to `scale` is taken; the last is `scale` itself.
Fraction FractionOf(double scale) {
  int exponent = 0;
  auto dividend = static_cast<__uint128_t>(std::ldexp(std::frexp(scale, &exponent), 53));
  __uint128_t divisor = 1;
  (exponent > 53 ? dividend : divisor) <<= std::abs(exponent - 53);

  Fraction previous = {0, 1};
  Fraction current = {1, 0};
  while (divisor != 0) {
    const __uint128_t term = dividend / divisor;
    dividend = std::exchange(divisor, dividend % divisor);
    const __uint128_t numerator =
        term * static_cast<uint64_t>(current.numerator) + static_cast<uint64_t>(previous.numerator);
    const __uint128_t denominator = term * static_cast<uint64_t>(current.denominator) +
                                    static_cast<uint64_t>(previous.denominator);
    if (numerator > INT64_MAX || denominator > INT64_MAX) break;
    previous = std::exchange(current,
                             {static_cast<int64_t>(numerator), static_cast<int64_t>(denominator)});
    if (static_cast<double>(numerator) / static_cast<double>(denominator) == scale) break;
  }
  return current;
}

}  // namespace pten
