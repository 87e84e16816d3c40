#include "pten/kernels/roi_geometry.h"

#include <algorithm>

#include "pten/core/check.h"
#include "pten/infermeta/detection.h"
#include "pten/kernels/views.h"

namespace pten {
namespace {

// Of one box, whose tables cannot be split. An entry is a tap or a bin.
constexpr int64_t kMaxBoxEntries = 1 << 24;

// A sample touches two pixels, and neighbouring bins share at most two.
int64_t MostPixels(const funcs::RoiSizes& sizes, int64_t samples) {
  constexpr int64_t kBeyondMemory = int64_t{1} << 58;
  const int64_t pairs = std::min(sizes.pixels, kBeyondMemory) / sizes.bins / 2 + 2;
  return 2 * std::min(samples, pairs) * sizes.bins;
}

int64_t EntriesOf(const funcs::RoiGeometry& geometry, int64_t taps) {
  return geometry.rows.bins + geometry.cols.bins + taps;
}

}  // namespace

void SetRoiAlignInputs(const KernelKey& key, Kernel* kernel) {
  using enum DataType;
  kernel->InputAt(0).AcceptStrides();
  kernel->InputAt(1).SetDataType(key.dtype() == FLOAT64 ? FLOAT64 : FLOAT32);
  kernel->InputAt(2).SetDataType(INT64);
  kernel->InputAt(2).SetBackend(Backend::CPU);
}

std::span<const int64_t> CheckedCounts(const DenseTensor& boxes_num, const DenseTensor& boxes) {
  const std::span<const int64_t> counts(boxes_num.data<int64_t>(), boxes_num.numel());
  CheckBoxesNum(counts.data(), std::ssize(counts), boxes.dims()[0]);
  return counts;
}

DenseTensor AsPixels(const DenseTensor& tensor, DataLayout layout) {
  return IsChannelsLast(layout) ? tensor : Permuted(tensor, {0, 2, 3, 1});
}

funcs::RoiGeometry GeometryOf(const DenseTensor& images, const DenseTensor& out,
                              double spatial_scale, int64_t sampling_ratio, bool aligned,
                              RoiAlignMode mode) {
  const DDim bins = AsPixels(out, out.layout()).dims();
  return {.rows = {images.dims()[1], bins[1]},
          .cols = {images.dims()[2], bins[2]},
          .sampling = {static_cast<float>(spatial_scale), sampling_ratio, aligned},
          .takes_max = mode == RoiAlignMode::kMax};
}

int64_t MostTaps(const funcs::RoiGeometry& geometry, int64_t row_samples, int64_t col_samples) {
  return (MostPixels(geometry.rows, row_samples) + MostPixels(geometry.cols, col_samples)) *
         geometry.taps_per_pixel();
}

bool AllowsBoxSize(const funcs::RoiGeometry& geometry, int64_t most_taps) {
  return EntriesOf(geometry, most_taps) <= kMaxBoxEntries;
}

void CheckBoxSize(const funcs::RoiGeometry& geometry, int64_t box, int64_t most_taps) {
  PT_CHECK(AllowsBoxSize(geometry, most_taps), kResourceExhausted,
           "box {} needs up to {} weights for its rows and columns, but the limit is {}", box,
           EntriesOf(geometry, most_taps), kMaxBoxEntries);
}

}  // namespace pten
