#include "pten/infermeta/detection.h"

#include <limits>

#include "pten/core/check.h"
#include "pten/infermeta/rules.h"

namespace pten {
namespace {

bool MayBeEqual(int64_t a, int64_t b) { return a == b || a == kUnknownDim || b == kUnknownDim; }

void CheckBoxes(const MetaTensor& x, const MetaTensor& boxes, const MetaTensor& boxes_num) {
  PT_CHECK(boxes.rank() == 2 && MayBeEqual(boxes.dims()[1], 4), kInvalidArgument,
           "boxes must be [R, 4], but has shape {}", boxes.dims());
  const bool x_is_half = IsHalf(x.dtype());
  PT_CHECK(boxes.dtype() == x.dtype() || (x_is_half && boxes.dtype() == DataType::FLOAT32),
           kInvalidArgument, "boxes must be {} like x{}, but is {}", x.dtype(),
           x_is_half ? ", or float32" : "", boxes.dtype());
  PT_CHECK(boxes_num.rank() == 1 && MayBeEqual(boxes_num.dims()[0], x.dims()[0]), kInvalidArgument,
           "boxes_num must have one entry for each image of x {}, but has shape {}", x.dims(),
           boxes_num.dims());
  PT_CHECK(boxes_num.dtype() == DataType::INT32 || boxes_num.dtype() == DataType::INT64,
           kInvalidArgument, "boxes_num must be int32 or int64, but is {}", boxes_num.dtype());
}

// `axis` is 0 for the height and 1 for the width.
int64_t BinCount(const IntArray& output_size, size_t axis) {
  const size_t i = output_size.size() == 1 ? 0 : axis;
  if (!output_size.known(i)) return kUnknownDim;
  PT_CHECK(output_size[i] > 0, kInvalidArgument, "output_size {} must be positive", output_size);
  return output_size[i];
}

}  // namespace

void RoiAlignInferMeta(const MetaTensor& x, const MetaTensor& boxes, const MetaTensor& boxes_num,
                       const IntArray& output_size, double spatial_scale,
                       int64_t /*sampling_ratio*/, bool /*aligned*/, DataLayout data_format,
                       RoiAlignMode mode, MetaTensor* out) {
  PT_CHECK(x.rank() == 4, kInvalidArgument, "x must have rank 4, but has shape {}", x.dims());
  CheckBoxes(x, boxes, boxes_num);
  PT_CHECK(output_size.size() == 1 || output_size.size() == 2, kInvalidArgument,
           "output_size {} must have 1 or 2 entries", output_size);
  using Float32 = std::numeric_limits<float>;
  PT_CHECK(spatial_scale >= Float32::min() && spatial_scale <= Float32::max(), kInvalidArgument,
           "spatial_scale must be positive and within float32's range, but is {}", spatial_scale);
  CheckEnum("mode", mode);

  const int64_t count = boxes.dims()[0];
  const int64_t height = BinCount(output_size, 0);
  const int64_t width = BinCount(output_size, 1);
  if (IsChannelsLast(ResolveDataFormat(data_format, x))) {
    *out = MetaTensor(x.dtype(), {count, height, width, x.dims()[3]}, DataLayout::NHWC);
  } else {
    *out = MetaTensor(x.dtype(), {count, x.dims()[1], height, width});
  }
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
