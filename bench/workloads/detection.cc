// Mask R-CNN's heads on the levels of a feature pyramid, for an image of 800 by 1216.
#include <cmath>
#include <utility>

#include "bench/workload.h"

namespace pten::bench {
namespace {

using enum DataType;

constexpr DataLayout kFirst = DataLayout::NCHW;
constexpr DataLayout kLast = DataLayout::NHWC;

constexpr int64_t kImageSize[] = {1216, 800};  // In the order of a box: x, y.

struct Head {
  int64_t stride;  // Of the level, in pixels of the image.
  int64_t boxes;
  double least_side;
  double greatest_side;
  int64_t bins;
  int64_t sampling_ratio = 2;
  DataLayout layout = kFirst;
  DataType dtype = FLOAT32;
  int64_t channels = 256;
  RoiAlignMode mode = RoiAlignMode::kAvg;
};

double BoxCoordinate(const Head& head, int64_t i) {
  const int64_t box = i / 4 * 4;
  const int64_t axis = i % 2;
  const double side = head.least_side * std::pow(head.greatest_side / head.least_side, Noise(box));
  const double stretch = std::exp2(Noise(box + 1) - 0.5);
  const double length = axis == 0 ? side * stretch : side / stretch;
  const double start = Noise(box + 2 + axis) * (static_cast<double>(kImageSize[axis]) - length);
  return i % 4 < 2 ? start : start + length;
}

Workload RoiAlign(std::string name, const Head& head) {
  const int64_t width = kImageSize[0] / head.stride;
  const int64_t height = kImageSize[1] / head.stride;
  const DDim shape = head.layout == kLast ? DDim{1, height, width, head.channels}
                                          : DDim{1, head.channels, height, width};
  return {std::move(name),
          {{head.dtype, shape},
           {FLOAT32, {head.boxes, 4}, [=](int64_t i) { return BoxCoordinate(head, i); }},
           {INT64, {1}, [=](int64_t) { return static_cast<double>(head.boxes); }}},
          [=](const Tensors& in) {
            return roi_align(in[0], in[1], in[2], {head.bins}, 1 / static_cast<double>(head.stride),
                             head.sampling_ratio, /*aligned=*/true, head.layout, head.mode);
          }};
}

const Family kRoiAlign("roi_align",
                       {
                           RoiAlign("7x7_p2_nchw", {4, 1000, 16, 112, 7}),
                           RoiAlign("14x14_p4_nchw", {16, 512, 224, 448, 14}),
                           RoiAlign("7x7_p3_adaptive_nhwc", {8, 512, 112, 224, 7, 0, kLast}),
                           RoiAlign("7x7_p3_f16_nchw", {8, 512, 112, 224, 7, 2, kFirst, FLOAT16}),
                           RoiAlign("14x14_p2_few_boxes", {4, 20, 16, 112, 14}),
                       });

}  // namespace
}  // namespace pten::bench
