#include "pten/kernels/funcs/resize_plan.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "pten/infermeta/resize_axes.h"

namespace pten::funcs {
namespace {

using enum Convention;
using enum CoordinateTransform;
using Arithmetic = CoordinateArithmetic;
using Mode = InterpolateMode;

// Float32 cannot name each index of a longer axis, and would repeat some and skip others.
constexpr int64_t kLongestInFloat32 = 1 << 24;

// OpenCV's INTER_NEAREST_EXACT: half-pixel coordinates with 16 bits after the point.
Coordinates InFixedPoint(const ResizedAxis& axis) {
  constexpr double kOne = 1 << 16;
  const __int128_t rounded = ((__int128_t{axis.in} << 16) + axis.out / 2) / axis.out;
  const auto step = static_cast<double>(rounded);
  return {.arithmetic = Arithmetic::kFloat64,
          .numerator = step,
          .denominator = kOne,
          .offset = (std::floor(step / 2) - static_cast<double>(axis.in % 2)) / kOne - 0.5};
}

class Planner {
 public:
  Planner(const MetaTensor& x, const InterpolateOptions& options)
      : options_(options),
        convention_(options.convention),
        dtype_(x.dtype()),
        axes_(ResizedAxes(x, options)),
        is_nearest_(options.mode == Mode::kNearest || options.mode == Mode::kNearestExact),
        filter_(ChooseFilter()),
        antialias_(options.antialias || convention_ == kPillow || filter_ == Filter::kBox),
        is_pillows_filter_(antialias_ && convention_ != kOnnx),
        transform_(options.coordinate_transformation_mode.value_or(ChooseTransform())) {}

  ResizePlan Plan() const {
    const bool truncates = convention_ == kPaddle && filter_ == Filter::kLinear && !antialias_;
    ResizePlan plan = {
        .axes = {},
        .is_nearest = is_nearest_,
        .nearest_rounding = options_.nearest_mode.value_or(ChooseRounding()),
        .integer_rounding = truncates ? IntegerRounding::kTowardZero : IntegerRounding::kToNearest};
    for (size_t i = 0; i < axes_.size(); ++i) {
      if (!Copies(i)) plan.axes.push_back({axes_[i].axis, TapsOf(i)});
    }
    return plan;
  }

 private:
  // Input pixels to an output pixel, in the form that gives the convention's rounding.
  Coordinates RatioOf(const ResizedAxis& axis) const {
    const auto in = static_cast<double>(axis.in);
    const auto out = static_cast<double>(axis.out);
    Coordinates ratio = {.numerator = in, .denominator = out, .fraction = {axis.in, axis.out}};
    if (filter_ == Filter::kWholePixels) return ratio;
    if (axis.scale > 0 || convention_ == kOpenCV || convention_ == kOnnx) {
      ratio.numerator = 1;
      ratio.denominator = axis.scale > 0 ? axis.scale : out / in;
    }
    if (convention_ != kOnnx && convention_ != kExact && filter_ != Filter::kOverlapOfTwo) {
      ratio.numerator /= std::exchange(ratio.denominator, 1);
    }
    return ratio;
  }

  Filter ChooseFilter() const {
    switch (options_.mode) {
      case Mode::kCubic:
      case Mode::kBicubic:
        return Filter::kCubic;
      case Mode::kBox:
        return Filter::kBox;
      case Mode::kLanczos:
        return convention_ == kOpenCV ? Filter::kLanczos4 : Filter::kLanczos3;
      case Mode::kArea: {
        if (convention_ == kPillow) return Filter::kBox;
        if (convention_ != kOpenCV) return Filter::kWholePixels;
        const auto grows = [](const ResizedAxis& a) { return a.out > a.in || a.scale > 1; };
        return std::ranges::any_of(axes_, grows) ? Filter::kOverlapOfTwo : Filter::kOverlap;
      }
      default:
        return Filter::kLinear;
    }
  }

  CoordinateTransform ChooseTransform() const {
    if (options_.align_corners && options_.mode != Mode::kArea) return kAlignCorners;
    if (options_.mode == Mode::kNearest) {
      return convention_ == kPillow || convention_ == kOnnx ? kHalfPixel : kAsymmetric;
    }
    const bool is_plain_linear = !is_nearest_ && filter_ == Filter::kLinear && !antialias_;
    return is_plain_linear && options_.align_mode == 1 ? kAsymmetric : kHalfPixel;
  }

  NearestRounding ChooseRounding() const {
    if (convention_ == kOnnx && options_.mode == Mode::kNearest) {
      return NearestRounding::kRoundPreferFloor;
    }
    return transform_ == kAsymmetric && options_.mode == Mode::kNearest
               ? NearestRounding::kFloor
               : NearestRounding::kRoundPreferCeil;
  }

  Arithmetic ChooseArithmetic() const {
    if (convention_ == kExact) return Arithmetic::kExact;
    if (convention_ == kPillow && is_nearest_) return Arithmetic::kRunningSum;
    if (convention_ != kPaddle && convention_ != kTorch) return Arithmetic::kFloat64;
    // In float32, the last pixel of a whole-image crop could fall outside.
    if (transform_ == kTfCropAndResize) return Arithmetic::kFloat64;
    if (convention_ == kTorch && options_.mode == Mode::kNearestExact)
      return Arithmetic::kFloat32Fused;
    if (is_nearest_) return Arithmetic::kFloat32;
    if (dtype_ == DataType::FLOAT64) return Arithmetic::kFloat64;
    const bool is_paddles_unfused =
        convention_ == kPaddle && filter_ == Filter::kLinear && axes_.size() > 1;
    return antialias_ || is_paddles_unfused ? Arithmetic::kFloat32 : Arithmetic::kFloat32Fused;
  }

  // A scale of 1.1 may leave a size as it is. The libraries disagree on whether to sample then.
  bool Copies(size_t i) const {
    const auto keeps_size = [](const ResizedAxis& axis) { return axis.in == axis.out; };
    if (!keeps_size(axes_[i])) return false;
    if (transform_ == kTfCropAndResize) {
      if (options_.roi[i] != 0 || options_.roi[axes_.size() + i] != 1) return false;
    }
    if (axes_[i].scale == 0 || axes_[i].scale == 1) return true;
    if (convention_ == kTorch) return !is_nearest_ && (filter_ != Filter::kCubic || antialias_);
    return (convention_ == kPaddle || convention_ == kOpenCV) && transform_ != kTfCropAndResize &&
           std::ranges::all_of(axes_, keeps_size);
  }

  Coordinates Transform(size_t i) const {
    const ResizedAxis& axis = axes_[i];
    const auto last = static_cast<double>(axis.in - 1);
    const auto out = static_cast<double>(axis.out);
    const double unrounded = axis.scale > 0 ? axis.scale * static_cast<double>(axis.in) : out;
    const double steps = (convention_ == kOnnx ? unrounded : out) - 1;
    constexpr Coordinates kFirstPixel = {.numerator = 0, .fraction = {0, 1}};

    Coordinates c = RatioOf(axis);
    switch (transform_) {
      case kAsymmetric:
        return c;
      case kAlignCorners:
        c = {.numerator = last, .denominator = steps, .fraction = {axis.in - 1, axis.out - 1}};
        if (axis.out == 1) c = kFirstPixel;
        // PyTorch and Paddle antialias with the ratio of aligned corners, but do not align them.
        c.half_pixel = is_pillows_filter_ && !options_.coordinate_transformation_mode;
        return c;
      case kTfCropAndResize: {
        const double start = options_.roi[i];
        const double span = (options_.roi[axes_.size() + i] - start) * last;
        if (steps <= 0) return {.numerator = 0, .offset = start * last + span / 2};
        return {.numerator = span, .denominator = steps, .offset = start * last};
      }
      case kPytorchHalfPixel:
        if (axis.out == 1) return kFirstPixel;
        break;
      case kHalfPixelSymmetric:
        c.offset = (last + 1) / 2 * (1 - out / unrounded);
        break;
      case kHalfPixel:
        break;
    }
    c.half_pixel = true;
    return c;
  }

  Coordinates CoordinatesOf(size_t i) const {
    const ResizedAxis& axis = axes_[i];
    const bool is_fixed_point = convention_ == kOpenCV && options_.mode == Mode::kNearestExact &&
                                !options_.align_corners && !UsesLowLevelOptions(options_);
    if (is_fixed_point) return InFixedPoint(axis);

    Coordinates c = Transform(i);
    c.arithmetic = options_.coordinate_arithmetic.value_or(ChooseArithmetic());
    if (c.arithmetic <= Arithmetic::kFloat32Fused &&
        std::max(axis.in, axis.out) > kLongestInFloat32) {
      c.arithmetic = Arithmetic::kExact;
    }
    const bool is_a_fraction = c.offset == 0 && transform_ != kTfCropAndResize;
    if (c.arithmetic >= Arithmetic::kRunningSum && !is_a_fraction) {
      c.arithmetic = Arithmetic::kFloat64;
    }
    const bool by_scale = axis.scale > 0 && transform_ != kAlignCorners && c.numerator != 0;
    if (c.arithmetic == Arithmetic::kExact && by_scale) {
      const Fraction scale = FractionOf(std::max(axis.scale, 0x1p-62));
      c.fraction = {scale.denominator, scale.numerator};
    }
    return c;
  }

  TapAxis TapsOf(size_t i) const {
    const ResizedAxis& axis = axes_[i];
    TapAxis taps = {.in = axis.in,
                    .out = axis.out,
                    .coordinates = CoordinatesOf(i),
                    .filter = filter_,
                    .cubic_a = options_.cubic_coeff_a.value_or(is_pillows_filter_ ? -0.5 : -0.75)};
    if (options_.exclude_outside.value_or(is_pillows_filter_) || options_.mode == Mode::kArea) {
      taps.border = Border::kExclude;
    }
    if (antialias_) {
      const bool by_corners = is_pillows_filter_ && transform_ == kAlignCorners;
      const double ratio = (by_corners ? taps.coordinates : RatioOf(axis)).ratio();
      const bool narrow = taps.coordinates.arithmetic <= Arithmetic::kFloat32Fused;
      taps.stretch = std::max(narrow ? double{static_cast<float>(ratio)} : ratio, 1.0);
    }
    return taps;
  }

  const InterpolateOptions& options_;
  const Convention convention_;
  const DataType dtype_;
  const ResizedAxisList axes_;
  const bool is_nearest_;
  const Filter filter_;
  const bool antialias_;
  const bool is_pillows_filter_;  // PyTorch and Paddle antialias as Pillow does, and ONNX does not.
  const CoordinateTransform transform_;
};

}  // namespace

ResizePlan PlanResize(const MetaTensor& x, const InterpolateOptions& options) {
  return Planner(x, options).Plan();
}

}  // namespace pten::funcs
