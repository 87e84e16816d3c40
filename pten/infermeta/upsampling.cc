#include <algorithm>

#include "pten/core/check.h"
#include "pten/infermeta/resize.h"

namespace pten {
namespace {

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

void CheckBilinear(const std::vector<const MetaTensor*>& inputs, const IntArray& scale) {
  const MetaTensor& x = *inputs[0];
  PT_CHECK(inputs.size() <= 2, kInvalidArgument,
           "bilinear takes the data and a weight, but inputs holds {} tensors", inputs.size());
  PT_CHECK(IsFloating(x.dtype()), kInvalidArgument, "bilinear needs floats, but input 0 is {}",
           x.dtype());
  const int64_t factor = UpsampledSize(1, scale, 1);
  PT_CHECK(!scale.all_known() || UpsampledSize(1, scale, 2) == factor, kInvalidArgument,
           "bilinear needs one factor for the height and the width, but scale is {}", scale);
  if (inputs.size() == 1) return;

  const MetaTensor& weight = *inputs[1];
  PT_CHECK(weight.dtype() == x.dtype(), kInvalidArgument, "the weight is {}, but the data is {}",
           weight.dtype(), x.dtype());
  const int64_t side = factor == kUnknownDim ? factor : UpsampledSize(2, scale, 1) - factor % 2;
  const DDim expected = {x.dims()[1], 1, side, side};
  const auto fits = [](int64_t a, int64_t b) {
    return a == b || a == kUnknownDim || b == kUnknownDim;
  };
  PT_CHECK(std::ranges::equal(weight.dims(), expected, fits), kInvalidArgument,
           "the weight must have shape {} for scale {}, but has shape {}", expected, scale,
           weight.dims());
}

}  // namespace

void UpsamplingInferMeta(const std::vector<const MetaTensor*>& inputs, const IntArray& scale,
                         InterpolateMode sample_type, MultiInputMode multi_input_mode,
                         MetaTensor* out) {
  const bool bilinear = sample_type == InterpolateMode::kBilinear;
  PT_CHECK(bilinear || sample_type == InterpolateMode::kNearest, kInvalidArgument,
           "sample_type must be nearest or bilinear, but is {}", sample_type);
  CheckEnum("multi_input_mode", multi_input_mode);
  PT_CHECK(!inputs.empty(), kInvalidArgument, "inputs must hold at least one tensor");
  PT_CHECK(scale.size() == 1 || scale.size() == 2 || scale.size() == 4, kInvalidArgument,
           "scale {} must have 1, 2 or 4 entries", scale);

  DDim dims;
  for (size_t k = 0; k < (bilinear ? 1 : inputs.size()); ++k) {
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
  if (bilinear) CheckBilinear(inputs, scale);
  *out = MetaTensor(inputs[0]->dtype(), dims);
}

}  // namespace pten
