#include "pten/infermeta/preprocessing.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "pten/core/check.h"
#include "pten/infermeta/height_and_width.h"

namespace pten {
namespace {

// Within these a byte, scaled, is a normal float32.
constexpr double kLeastScale = 1e-30;
constexpr double kGreatestScale = 1e30;

void CheckPerChannel(std::string_view name, const FloatArray& values, const MetaTensor& x) {
  const int64_t channels = AsBatchOfImages(x.dims())[3];
  const auto count = static_cast<int64_t>(values.size());
  PT_CHECK(count == 1 || count == channels || (count > 0 && channels == kUnknownDim),
           kInvalidArgument,
           "{} {} must have one entry, or one for each channel of x {}, whose channels are last",
           name, values, x.dims());
}

bool MagnitudesFitFloat32(const FloatArray& values, double least) {
  for (size_t i = 0; i < values.size(); ++i) {
    const double magnitude = std::abs(values[i]);
    const bool fits = magnitude >= least && magnitude <= std::numeric_limits<float>::max();
    if (values.known(i) && !fits) return false;
  }
  return true;
}

Placement PlaceAlongAxis(int64_t pixels, int64_t room, double scale,
                         const LetterboxOptions& options) {
  const double rounded = std::rint(static_cast<double>(pixels) * scale);  // Ties go to even.
  const int64_t size = rounded < static_cast<double>(room)
                           ? std::max<int64_t>(static_cast<int64_t>(rounded), 1)
                           : room;
  const int64_t padding = options.stride > 0 ? (room - size) % options.stride : room - size;
  return {.offset = options.center ? padding / 2 : 0, .size = size, .canvas = size + padding};
}

}  // namespace

DDim AsBatchOfImages(const DDim& values) {
  if (values.size() == 4) return values;
  return {1, values[0], values[1], values.size() == 3 ? values[2] : 1};
}

NormalizeOptions NormalizationOf(const LetterboxOptions& options) {
  return {options.mean, options.std, options.scale, options.swap_rb, options.dtype};
}

LetterboxFit FitLetterbox(int64_t height, int64_t width, const IntArray& size,
                          const LetterboxOptions& options) {
  const auto [rows, cols] = HeightAndWidth("size", size);
  double scale = std::min(static_cast<double>(rows) / static_cast<double>(height),
                          static_cast<double>(cols) / static_cast<double>(width));
  if (!options.upscale) scale = std::min(scale, 1.0);
  return {scale, PlaceAlongAxis(height, rows, scale, options),
          PlaceAlongAxis(width, cols, scale, options)};
}

void NormalizeInferMeta(const MetaTensor& x, const NormalizeOptions& options, MetaTensor* out) {
  PT_CHECK(x.rank() >= 2 && x.rank() <= 4, kInvalidArgument,
           "x must be [H, W], [H, W, C] or [N, H, W, C], but has shape {}", x.dims());
  const DDim dims = AsBatchOfImages(x.dims());
  CheckPerChannel("mean", options.mean, x);
  CheckPerChannel("std", options.std, x);
  PT_CHECK(MagnitudesFitFloat32(options.mean, 0), kInvalidArgument,
           "mean {} must be within float32's range", options.mean);
  PT_CHECK(MagnitudesFitFloat32(options.std, std::numeric_limits<float>::min()), kInvalidArgument,
           "std {} must be non-zero and within float32's range", options.std);
  PT_CHECK(options.scale >= kLeastScale && options.scale <= kGreatestScale, kInvalidArgument,
           "scale must be in [{}, {}], but is {}", kLeastScale, kGreatestScale, options.scale);
  PT_CHECK(!options.swap_rb || dims[3] >= 3 || dims[3] == kUnknownDim, kInvalidArgument,
           "swap_rb needs at least 3 channels, but x has shape {}", x.dims());
  PT_CHECK(IsFloating(options.dtype), kInvalidArgument, "dtype must be a float type, but is {}",
           options.dtype);
  *out = MetaTensor(options.dtype, {dims[0], dims[3], dims[1], dims[2]});
}

void LetterboxInferMeta(const MetaTensor& x, const IntArray& size, const LetterboxOptions& options,
                        MetaTensor* out, MetaTensor* box_scale, MetaTensor* box_offset) {
  NormalizeInferMeta(x, NormalizationOf(options), out);
  const DDim dims = out->dims();
  PT_CHECK(dims[2] != 0 && dims[3] != 0, kInvalidArgument,
           "x must have at least one row and one column, but has shape {}", x.dims());
  CheckPerChannel("pad_value", options.pad_value, x);
  PT_CHECK(options.stride >= 0, kInvalidArgument, "stride must not be negative, but is {}",
           options.stride);

  auto [height, width] = HeightAndWidth("size", size);
  if (options.stride > 0 && std::min({height, width, dims[2], dims[3]}) == kUnknownDim) {
    height = width = kUnknownDim;
  } else if (options.stride > 0) {
    const LetterboxFit fit = FitLetterbox(dims[2], dims[3], size, options);
    height = fit.rows.canvas;
    width = fit.cols.canvas;
  }
  out->set_dims({dims[0], dims[1], height, width});
  *box_scale = MetaTensor(DataType::FLOAT32, {});
  *box_offset = MetaTensor(DataType::FLOAT32, {4});
}

}  // namespace pten
