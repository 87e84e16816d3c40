#include "pten/kernels/funcs/byte_resize.h"

#include <algorithm>
#include <cfloat>

#include "pten/infermeta/resize_axes.h"

namespace pten::funcs {
namespace {

constexpr int kPillowPrecision = 22;
constexpr int kOpenCVPrecision = 11;
constexpr int kInt16Precision = 14;  // The most at which an int16 holds a weight of 1.

std::optional<Filter> FilterOf(InterpolateMode mode) {
  using enum InterpolateMode;
  if (mode == kLinear || mode == kBilinear) return Filter::kLinear;
  if (mode == kCubic || mode == kBicubic) return Filter::kCubic;
  if (mode == kArea || mode == kBox) return Filter::kBox;
  if (mode == kLanczos) return Filter::kLanczos3;
  return std::nullopt;
}

double Quotient(int64_t a, int64_t b) { return static_cast<double>(a) / static_cast<double>(b); }

ByteAxis PillowAxis(const ResizedAxis& extent, Filter filter) {
  if (extent.in == extent.out) return UnchangedByteAxis(extent.in);
  return {.in = extent.in,
          .out = extent.out,
          .ratio = Quotient(extent.in, extent.out),
          .sampling = ByteSampling::kFiltered,
          .filter = filter,
          .precision = kPillowPrecision};
}

// PyTorch takes the most bits at which every weight of the axis fits an int16.
int TorchPrecision(const ByteAxis& axis) {
  int precision = kPillowPrecision;
  const int least = axis.sampling == ByteSampling::kTorch ? kInt16Precision : 1;
  for (int64_t j = 0; j < axis.out && precision > least; ++j) {
    const double peak = ByteTaps(axis, j).peak();
    while (precision > least && 0.5 + peak * (1 << precision) >= 1 << 15) --precision;
  }
  return precision;
}

ByteAxis TorchAxis(const ResizedAxis& extent, Filter filter, const InterpolateOptions& options) {
  if (extent.in == extent.out) return UnchangedByteAxis(extent.in);
  ByteAxis axis = {.in = extent.in,
                   .out = extent.out,
                   .ratio = extent.scale > 0 ? 1 / extent.scale : Quotient(extent.in, extent.out),
                   .sampling = options.antialias ? ByteSampling::kFiltered : ByteSampling::kTorch,
                   .filter = filter,
                   .align_corners = options.align_corners};
  if (axis.align_corners) axis.ratio = axis.out > 1 ? Quotient(axis.in - 1, axis.out - 1) : 0;
  axis.precision = TorchPrecision(axis);
  return axis;
}

ByteAxis OpenCVAxis(const ResizedAxis& extent) {
  const double factor = extent.scale > 0 ? extent.scale : Quotient(extent.out, extent.in);
  return {.in = extent.in, .out = extent.out, .ratio = 1 / factor, .factor = factor};
}

ByteResize OpenCVResize(Filter filter, ByteAxis height, ByteAxis width, int64_t channels) {
  const auto with = [&](ByteSampling sampling, int precision, ByteArithmetic arithmetic) {
    for (ByteAxis* axis : {&height, &width}) {
      axis->sampling = sampling;
      axis->filter = filter == Filter::kCubic ? filter : Filter::kLinear;
      axis->precision = precision;
    }
    height.merges_taps = arithmetic != ByteArithmetic::kOpenCVLinear;
    return ByteResize{height, width, arithmetic};
  };
  using enum ByteSampling;
  constexpr ByteArithmetic kLinear = ByteArithmetic::kOpenCVLinear;
  if (filter == Filter::kCubic) {
    return with(kOpenCV, kInt16Precision, ByteArithmetic::kOpenCVCubic);
  }

  const auto is_whole = [](double ratio) {
    return std::abs(ratio - std::rint(ratio)) < DBL_EPSILON;
  };
  const bool halves = height.ratio == 2 && width.ratio == 2;
  if (filter == Filter::kLinear && !halves) return with(kOpenCV, kOpenCVPrecision, kLinear);
  if (std::min(height.ratio, width.ratio) < 1) {
    return with(kOpenCVEnlargedArea, kOpenCVPrecision, kLinear);
  }
  // For these channel counts OpenCV rounds the mean of four half up, as its linear blend does.
  if (halves && channels <= 4 && channels != 2) {
    return with(kOpenCVWholeArea, kOpenCVPrecision, kLinear);
  }
  return with(is_whole(height.ratio) && is_whole(width.ratio) ? kOpenCVWholeArea : kOpenCVArea, 0,
              ByteArithmetic::kOpenCVArea);
}

}  // namespace

ByteAxis UnchangedByteAxis(int64_t size) {
  return {.in = size, .out = size, .precision = kInt16Precision};
}

std::optional<ByteResize> PlanByteResize(const MetaTensor& x, const InterpolateOptions& options) {
  const std::optional<Filter> filter = FilterOf(options.mode);
  if (!filter || x.rank() > 4 || options.align_mode != 0 || UsesLowLevelOptions(options))
    return std::nullopt;
  const ResizedAxisList axes = ResizedAxes(x, options);
  const ResizedAxis height = axes.size() == 2 ? axes.front() : ResizedAxis{.in = 1, .out = 1};
  const ResizedAxis& width = axes.back();
  const int64_t channels = x.numel() / x.dims()[0] / height.in / width.in;
  const bool interpolates = filter == Filter::kLinear || filter == Filter::kCubic;

  if (options.convention == Convention::kTorch && interpolates) {
    return ByteResize{TorchAxis(height, *filter, options), TorchAxis(width, *filter, options)};
  }
  if (options.align_corners) return std::nullopt;
  if (options.convention == Convention::kPillow) {
    return ByteResize{.height = PillowAxis(height, *filter),
                      .width = PillowAxis(width, *filter),
                      .blends_first = (height.in - 1) / 100 >= width.in && height.out < height.in &&
                                      width.out != width.in};
  }
  if (options.convention == Convention::kOpenCV && !options.antialias &&
      (interpolates || options.mode == InterpolateMode::kArea)) {
    return OpenCVResize(*filter, OpenCVAxis(height), OpenCVAxis(width), channels);
  }
  return std::nullopt;
}

}  // namespace pten::funcs
