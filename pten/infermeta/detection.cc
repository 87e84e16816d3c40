#include "pten/infermeta/detection.h"

#include <cmath>
#include <limits>
#include <string_view>

#include "pten/core/check.h"
#include "pten/infermeta/height_and_width.h"
#include "pten/infermeta/rules.h"
#include "pten/infermeta/unknown_sizes.h"

namespace pten {
namespace {

// Positions in a mask are float32.
constexpr int64_t kMostMaskSide = 1 << 24;

bool IsPositiveFloat32(double value) {
  return value >= std::numeric_limits<float>::min() && value <= std::numeric_limits<float>::max();
}

// `name` is that of the argument `x`.
void CheckBoxes(std::string_view name, const MetaTensor& x, const MetaTensor& boxes) {
  PT_CHECK(boxes.rank() == 2 && MayEqual(boxes.dims()[1], 4), kInvalidArgument,
           "boxes must be [R, 4], but has shape {}", boxes.dims());
  const bool x_is_half = IsHalf(x.dtype());
  PT_CHECK(boxes.dtype() == x.dtype() || (x_is_half && boxes.dtype() == DataType::FLOAT32),
           kInvalidArgument, "boxes must be {} like {}{}, but is {}", x.dtype(), name,
           x_is_half ? ", or float32" : "", boxes.dtype());
}

MetaTensor PooledBoxes(std::string_view name, const MetaTensor& x, const MetaTensor& boxes,
                       const MetaTensor& boxes_num, const IntArray& output_size,
                       DataLayout data_format) {
  PT_CHECK(x.rank() == 4, kInvalidArgument, "{} must have rank 4, but has shape {}", name,
           x.dims());
  CheckBoxes(name, x, boxes);
  PT_CHECK(boxes_num.rank() == 1 && MayEqual(boxes_num.dims()[0], x.dims()[0]), kInvalidArgument,
           "boxes_num must have one entry for each image of {} {}, but has shape {}", name,
           x.dims(), boxes_num.dims());
  PT_CHECK(boxes_num.dtype() == DataType::INT32 || boxes_num.dtype() == DataType::INT64,
           kInvalidArgument, "boxes_num must be int32 or int64, but is {}", boxes_num.dtype());

  const int64_t count = boxes.dims()[0];
  const auto [height, width] = HeightAndWidth("output_size", output_size);
  if (IsChannelsLast(ResolveDataFormat(data_format, x))) {
    return {x.dtype(), {count, height, width, x.dims()[3]}, DataLayout::NHWC};
  }
  return {x.dtype(), {count, x.dims()[1], height, width}};
}

void CheckScales(const std::vector<const MetaTensor*>& features,
                 const MultiscaleRoiAlignOptions& options, int height_axis) {
  const bool infers = options.scales.empty();
  PT_CHECK(infers != options.image_size.empty(), kInvalidArgument,
           "give either image_size or scales, but they are {} and {}", options.image_size,
           options.scales);
  PT_CHECK(infers || options.scales.size() == features.size(), kInvalidArgument,
           "scales {} must have one entry for each of the {} features", options.scales,
           features.size());
  if (infers && HeightAndWidth("image_size", options.image_size)[0] == kUnknownDim) return;

  double finer = HUGE_VAL;
  for (size_t i = 0; i < features.size(); ++i) {
    const int64_t height = features[i]->dims()[height_axis];
    if (infers ? height == kUnknownDim : !options.scales.known(i)) continue;
    const double scale = ScaleOfLevel(i, height, options);
    PT_CHECK(IsPositiveFloat32(scale), kInvalidArgument,
             "the scale of features[{}] must be positive and within float32's range, but is {}", i,
             scale);
    PT_CHECK(scale <= finer, kInvalidArgument,
             "features must go from fine to coarse, but features[{}] has scale {} after {}", i,
             scale, finer);
    finer = scale;
  }
}

}  // namespace

void RoiAlignInferMeta(const MetaTensor& x, const MetaTensor& boxes, const MetaTensor& boxes_num,
                       const IntArray& output_size, double spatial_scale,
                       int64_t /*sampling_ratio*/, bool /*aligned*/, DataLayout data_format,
                       RoiAlignMode mode, MetaTensor* out) {
  *out = PooledBoxes("x", x, boxes, boxes_num, output_size, data_format);
  PT_CHECK(IsPositiveFloat32(spatial_scale), kInvalidArgument,
           "spatial_scale must be positive and within float32's range, but is {}", spatial_scale);
  CheckEnum("mode", mode);
}

void MultiscaleRoiAlignInferMeta(const std::vector<const MetaTensor*>& features,
                                 const MetaTensor& boxes, const MetaTensor& boxes_num,
                                 const IntArray& output_size,
                                 const MultiscaleRoiAlignOptions& options, MetaTensor* out) {
  PT_CHECK(!features.empty(), kInvalidArgument, "features must have at least one tensor");
  *out =
      PooledBoxes("features[0]", *features[0], boxes, boxes_num, output_size, options.data_format);
  const bool is_last = IsChannelsLast(out->layout());
  const int channel_axis = is_last ? 3 : 1;
  DDim dims = out->dims();
  for (size_t i = 1; i < features.size(); ++i) {
    const MetaTensor& level = *features[i];
    PT_CHECK(level.rank() == 4 && level.dtype() == out->dtype() &&
                 MayEqual(level.dims()[0], features[0]->dims()[0]) &&
                 MayEqual(level.dims()[channel_axis], dims[channel_axis]),
             kInvalidArgument,
             "features may differ only in height and width, but features[{}] is {} after {}", i,
             level, *features[0]);
    dims[channel_axis] = Known(dims[channel_axis], level.dims()[channel_axis]);
  }
  out->set_dims(dims);
  CheckScales(features, options, is_last ? 1 : 2);
  PT_CHECK(IsPositiveFloat32(options.canonical_scale), kInvalidArgument,
           "canonical_scale must be positive and within float32's range, but is {}",
           options.canonical_scale);
}

void PasteMasksInferMeta(const MetaTensor& masks, const MetaTensor& boxes,
                         const IntArray& image_size, std::optional<double> threshold, int padding,
                         MetaTensor* out) {
  DDim dims = masks.dims();
  const int rank = masks.rank();
  PT_CHECK(rank == 3 || (rank == 4 && MayEqual(dims[1], 1)), kInvalidArgument,
           "masks must be [R, h, w] or [R, 1, h, w], but has shape {}", dims);
  for (const int64_t side : {dims[rank - 2], dims[rank - 1]}) {
    PT_CHECK(side != 0 && side <= kMostMaskSide, kInvalidArgument,
             "masks must have from 1 to {} rows and columns, but has shape {}", kMostMaskSide,
             dims);
  }
  PT_CHECK(IsFloating(masks.dtype()), kInvalidArgument, "masks must be floats, but is {}",
           masks.dtype());
  CheckBoxes("masks", masks, boxes);
  PT_CHECK(MayEqual(boxes.dims()[0], dims[0]), kInvalidArgument,
           "boxes must have a row for each of masks {}, but has shape {}", dims, boxes.dims());
  PT_CHECK(padding >= 0 && padding <= kMostMaskSide, kInvalidArgument,
           "padding must be in [0, {}], but is {}", kMostMaskSide, padding);

  const auto [height, width] = HeightAndWidth("image_size", image_size);
  dims[0] = Known(dims[0], boxes.dims()[0]);
  if (rank == 4) dims[1] = 1;
  dims[rank - 2] = height;
  dims[rank - 1] = width;
  *out = MetaTensor(threshold ? DataType::BOOL : masks.dtype(), dims);
}

double ScaleOfLevel(size_t level, int64_t height, const MultiscaleRoiAlignOptions& options) {
  if (!options.scales.empty()) return options.scales[level];
  const auto ratio =
      static_cast<float>(static_cast<double>(height) / static_cast<double>(options.image_size[0]));
  return std::exp2(double{std::rint(static_cast<float>(std::log2(double{ratio})))});
}

void CheckBoxesNum(const int64_t* boxes_num, int64_t images, int64_t boxes) {
  __int128_t total = 0;
  for (int64_t image = 0; image < images; ++image) {
    PT_CHECK(boxes_num[image] >= 0, kInvalidArgument,
             "boxes_num must not be negative, but is {} for image {}", boxes_num[image], image);
    total += boxes_num[image];
  }
  PT_CHECK(total == boxes, kInvalidArgument,
           "boxes_num must add up to the {} rows of boxes, but adds up to {}", boxes, total);
}

}  // namespace pten
