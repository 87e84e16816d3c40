// Operators that change the spatial size of a tensor.
#pragma once

#include <cstdint>
#include <vector>

#include "pten/core/meta_tensor.h"
#include "pten/core/operator.h"
#include "pten/infermeta/resize_options.h"

namespace pten {

PT_API void InterpolateInferMeta(const MetaTensor& x, const InterpolateOptions& options,
                                 MetaTensor* out);
PT_API void UpsamplingInferMeta(const std::vector<const MetaTensor*>& inputs, const IntArray& scale,
                                InterpolateMode sample_type, MultiInputMode multi_input_mode,
                                MetaTensor* out);

/// The factor that `options` gives for a spatial axis, counted from 0, or 0 if it gives sizes.
inline double ScaleFactorOf(const InterpolateOptions& options, int spatial_axis) {
  const FloatArray& scales = options.scale_factor;
  return scales.empty() ? 0 : scales[scales.size() == 1 ? 0 : static_cast<size_t>(spatial_axis)];
}

struct Fraction {
  int64_t numerator;
  int64_t denominator;
};

/// The fraction that a scale in [2^-62, 2^62] stands for: 15 / 11 for the double nearest to that.
PT_API Fraction FractionOf(double scale);

namespace ops {

struct interpolate : Operator {
  static constexpr auto InferMeta = InterpolateInferMeta;
  static constexpr Arg kArguments[] = {{"x"}, {"options"}};

  // The binding stops compiling when a field is added to the struct and not here.
  template <class Visitor>
  static void VisitOptions(InterpolateOptions& options, const Visitor& visit) {
    auto& [size, scale_factor, mode, align_corners, align_mode, data_format, recompute_scale_factor,
           convention] = options;
    visit("size", size);
    visit("scale_factor", scale_factor);
    visit("mode", mode);
    visit("align_corners", align_corners);
    visit("align_mode", align_mode);
    visit("data_format", data_format);
    visit("recompute_scale_factor", recompute_scale_factor);
    visit("convention", convention);
  }
};

struct upsampling : Operator {
  static constexpr auto InferMeta = UpsamplingInferMeta;
  static constexpr Arg kArguments[] = {
      {"inputs"}, {"scale"}, {"sample_type", "nearest"}, {"multi_input_mode", "concat"}};
};

}  // namespace ops
}  // namespace pten
