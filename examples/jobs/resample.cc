// Resamples a volume and its labels through one affine map, as a medical pipeline does.
//
//   pten_resample VOLUME.npy FOLDER
#include <cstdint>

#include "examples/jobs/job.h"

namespace examples {
namespace {

using pten::Tensor;
using enum pten::DataType;

// [D, H, W] in, and [d, h, w] out.
Tensor Sample(const Tensor& volume, const Tensor& grid, pten::GridMode mode) {
  const Tensor sampled = grid_sample(unsqueeze(volume.cast(FLOAT32), {0, 1}), grid, mode,
                                     pten::GridPadding::kZeros, /*align_corners=*/false);
  return squeeze(sampled, {0, 1});
}

Tensor MiddleSlice(const Tensor& volume) { return select(volume, 0, volume.dims()[0] / 2); }

Tensor Picture(const Tensor& slice, const Tensor& labels) {
  const Tensor grey = 255 * (slice - min(slice)) / (max(slice) - min(slice));
  Tensor picture = tile(unsqueeze(grey.cast(UINT8), {0, -1}), {3});
  for (Tensor rest = masked_select(labels, labels != 0); rest.numel() > 0;) {
    const Tensor label = max(rest);
    Tint(picture, labels == label, ColourOf(label.item<int64_t>()));
    rest = masked_select(rest, rest != label);
  }
  return picture;
}

void Resample(const Job& job) {
  const Tensor volume = pten::load_npy(job.input);
  const Tensor labels = job.Load("labels");

  // `theta` is [3, 4]. It maps a point (x, y, z) of the result, along W, H and D, into the volume.
  const Tensor theta = unsqueeze(job.Load("theta").cast(FLOAT32), 0);
  const auto size = job.Load("size").to_vector<int64_t>();
  const Tensor grid =
      affine_grid(theta, {1, 1, size.at(0), size.at(1), size.at(2)}, /*align_corners=*/false);

  // A blend of two labels would be a third.
  const Tensor new_volume = Sample(volume, grid, pten::GridMode::kBilinear);
  const Tensor new_labels = Sample(labels, grid, pten::GridMode::kNearest).cast(labels.dtype());

  job.Save("new_volume", new_volume);
  job.Save("new_labels", new_labels);
  job.SavePicture("slice", Picture(MiddleSlice(new_volume), MiddleSlice(new_labels)));
}

}  // namespace
}  // namespace examples

int main(int argc, char** argv) { return examples::RunJob(argc, argv, examples::Resample); }
