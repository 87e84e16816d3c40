// Warps a photo by a flow field, as RAFT does: pixel (x, y) is read from (x, y) + flow[y, x].
//
//   pten_warp PHOTO FOLDER
#include "examples/jobs/job.h"

namespace examples {
namespace {

using pten::Tensor;
using enum pten::DataType;

void Warp(const Job& job) {
  const Tensor photo = ReadImage(job.input);
  const Tensor flow = job.Load("flow").cast(FLOAT32);  // [H, W, 2], in pixels

  const auto axes = pten::meshgrid({pten::arange(Height(photo)), pten::arange(Width(photo))});
  const Tensor pixels = pten::stack({axes[1], axes[0]}, -1).cast(FLOAT32);

  // To grid_sample, the first pixel is at -1 and the last at 1.
  const Tensor last = clip(pten::to_tensor({Width(photo), Height(photo)}) - 1, 1).cast(FLOAT32);
  const Tensor grid = 2 * (pixels + flow) / last - 1;
  const Tensor warped = grid_sample(photo.cast(FLOAT32), unsqueeze(grid, 0));

  job.Save("warped", warped);
  job.SavePicture("warped", round(warped).cast(UINT8));
}

}  // namespace
}  // namespace examples

int main(int argc, char** argv) { return examples::RunJob(argc, argv, examples::Warp); }
