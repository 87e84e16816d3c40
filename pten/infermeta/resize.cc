#include "pten/infermeta/resize.h"

#include <cmath>
#include <utility>

#include "pten/core/check.h"

namespace pten {
namespace {

constexpr double kSizeLimit = 0x1p62;

void CheckDataFormat(DataLayout format, const MetaTensor& x) {
  CheckEnum("data_format", format);
  const bool names_any_rank =
      format == DataLayout::UNDEFINED || format == DataLayout::NCHW || format == DataLayout::NHWC;
  PT_CHECK(names_any_rank || std::ssize(ToString(format)) == x.rank(), kInvalidArgument,
           "data_format {} does not fit x, which has shape {}", format, x.dims());
}

int64_t ScaledSize(int64_t size, double scale, Convention convention) {
  PT_CHECK(scale > 0 && std::isfinite(scale), kInvalidArgument,
           "scale_factor must be positive and finite, but is {}", scale);
  if (size == kUnknownDim) return kUnknownDim;
  const double product = static_cast<double>(size) * scale;
  PT_CHECK(product < kSizeLimit, kInvalidArgument, "scale_factor {} makes size {} too large", scale,
           size);
  auto scaled = static_cast<int64_t>(product);
  if (convention == Convention::kExact && scale >= 1 / kSizeLimit) {
    const Fraction fraction = FractionOf(scale);
    scaled = static_cast<int64_t>(__int128_t{size} * fraction.numerator / fraction.denominator);
  }
  PT_CHECK(scaled > 0, kInvalidArgument, "scale_factor {} shrinks size {} to nothing", scale, size);
  return scaled;
}

int64_t OutputSize(int64_t size, const InterpolateOptions& options, int spatial_axis) {
  const auto i = static_cast<size_t>(spatial_axis);
  if (options.size.empty()) {
    if (!options.scale_factor.known(options.scale_factor.size() == 1 ? 0 : i)) return kUnknownDim;
    return ScaledSize(size, ScaleFactorOf(options, spatial_axis), options.convention);
  }
  if (!options.size.known(i)) return kUnknownDim;
  PT_CHECK(options.size[i] > 0, kInvalidArgument, "size {} must be positive", options.size);
  return options.size[i];
}

// The size that two tensors must share, or the one that is known.
int64_t SharedSize(int64_t expected, const MetaTensor& input, size_t position, int axis) {
  const int64_t size = input.dims()[axis];
  PT_CHECK(size == expected || size == kUnknownDim || expected == kUnknownDim, kInvalidArgument,
           "input {} has shape {}, but its {} must be {}, like that of the inputs before it",
           position, input.dims(), axis == 0 ? "batch size" : "channel count", expected);
  return size == kUnknownDim ? expected : size;
}

// `from_end` is 2 for the height and 1 for the width.
int64_t UpsampledSize(int64_t size, const IntArray& scale, size_t from_end) {
  const size_t i = scale.size() == 1 ? 0 : scale.size() - from_end;
  if (!scale.known(i)) return kUnknownDim;
  PT_CHECK(scale[i] >= 1, kInvalidArgument, "scale {} must be at least 1", scale);
  if (size == kUnknownDim) return kUnknownDim;
  int64_t scaled = 0;
  PT_CHECK(!__builtin_mul_overflow(size, scale[i], &scaled), kInvalidArgument,
           "scale {} makes size {} too large", scale, size);
  return scaled;
}

}  // namespace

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

void InterpolateInferMeta(const MetaTensor& x, const InterpolateOptions& options, MetaTensor* out) {
  PT_CHECK(x.rank() >= 3 && x.rank() <= 5, kInvalidArgument,
           "x must have rank 3, 4 or 5, but has shape {}", x.dims());
  CheckEnum("mode", options.mode);
  CheckEnum("convention", options.convention);
  CheckDataFormat(options.data_format, x);
  PT_CHECK(options.align_mode == 0 || options.align_mode == 1, kInvalidArgument,
           "align_mode must be 0 or 1, but is {}", options.align_mode);

  const IntArray& size = options.size;
  const FloatArray& scales = options.scale_factor;
  const int spatial_rank = x.rank() - 2;
  PT_CHECK(size.empty() != scales.empty(), kInvalidArgument,
           "exactly one of size and scale_factor must be given, but they are {} and {}", size,
           scales);
  PT_CHECK(size.empty() || std::ssize(size) == spatial_rank, kInvalidArgument,
           "size {} must have {} entries for x of shape {}", size, spatial_rank, x.dims());
  PT_CHECK(scales.size() <= 1 || std::ssize(scales) == spatial_rank, kInvalidArgument,
           "scale_factor {} must have 1 or {} entries for x of shape {}", scales, spatial_rank,
           x.dims());

  const DataLayout layout =
      options.data_format == DataLayout::UNDEFINED ? x.layout() : options.data_format;
  const int first_spatial = IsChannelsLast(layout) ? 1 : 2;
  DDim dims = x.dims();
  for (int i = 0; i < spatial_rank; ++i) {
    int64_t& length = dims[first_spatial + i];
    PT_CHECK(length != 0, kInvalidArgument, "x of shape {} has an empty spatial axis", x.dims());
    length = OutputSize(length, options, i);
  }
  *out = MetaTensor(x.dtype(), dims, layout);
}

void UpsamplingInferMeta(const std::vector<const MetaTensor*>& inputs, const IntArray& scale,
                         InterpolateMode sample_type, MultiInputMode multi_input_mode,
                         MetaTensor* out) {
  CheckEnum("sample_type", sample_type);
  CheckEnum("multi_input_mode", multi_input_mode);
  PT_CHECK(!inputs.empty(), kInvalidArgument, "inputs must hold at least one tensor");
  PT_CHECK(scale.size() == 1 || scale.size() == 2 || scale.size() == 4, kInvalidArgument,
           "scale {} must have 1, 2 or 4 entries", scale);

  DDim dims;
  for (size_t k = 0; k < inputs.size(); ++k) {
    const MetaTensor& input = *inputs[k];
    PT_CHECK(input.rank() == 4 && !IsChannelsLast(input.layout()), kInvalidArgument,
             "input {} must be [N, C, H, W], but has shape {} and layout {}", k, input.dims(),
             input.layout());
    PT_CHECK(input.dtype() == inputs[0]->dtype(), kInvalidArgument,
             "input {} is {}, but input 0 is {}", k, input.dtype(), inputs[0]->dtype());
    const int64_t channels = input.dims()[1];
    if (k == 0) {
      dims = {input.dims()[0], channels, UpsampledSize(input.dims()[2], scale, 2),
              UpsampledSize(input.dims()[3], scale, 1)};
    } else if (multi_input_mode == MultiInputMode::kSum) {
      dims[1] = SharedSize(dims[1], input, k, 1);
    } else if (dims[1] == kUnknownDim || channels == kUnknownDim) {
      dims[1] = kUnknownDim;
    } else {
      PT_CHECK(!__builtin_add_overflow(dims[1], channels, &dims[1]), kInvalidArgument,
               "the inputs have too many channels");
    }
    dims[0] = SharedSize(dims[0], input, k, 0);
    for (const int axis : {2, 3}) {
      const int64_t size = input.dims()[axis];
      PT_CHECK(
          size != 0 && (size == kUnknownDim || dims[axis] == kUnknownDim || dims[axis] % size == 0),
          kInvalidArgument,
          "input {} has shape {}, but its height and width must divide the output's {} and {}", k,
          input.dims(), dims[2], dims[3]);
    }
  }
  *out = MetaTensor(inputs[0]->dtype(), dims);
}

}  // namespace pten
