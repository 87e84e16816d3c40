// Everything between and after the two heads of torchvision's Mask R-CNN.
//
//   pten_masks pool PHOTO FOLDER    Then the box head runs.
//   pten_masks select PHOTO FOLDER  Then the mask head runs.
//   pten_masks paste PHOTO FOLDER
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include "examples/jobs/job.h"

namespace examples {
namespace {

using pten::Tensor;

constexpr double kLeastScore = 0.05;
constexpr double kLeastSide = 0.01;
constexpr double kMostOverlap = 0.5;
constexpr int64_t kMostDetections = 100;

// (height, width) as (width, height, width, height), to go with a box's coordinates.
Tensor ForBoxes(const Tensor& size) { return tile(flip(size, 0), 2).cast(pten::DataType::FLOAT32); }

Tensor Pool(const Job& job, const Tensor& boxes, int64_t bins) {
  return multiscale_roi_align({job.Load("p2"), job.Load("p3"), job.Load("p4"), job.Load("p5")},
                              boxes, pten::to_tensor({boxes.dims()[0]}), bins,
                              {.image_size = job.Load("input_size"), .sampling_ratio = 2});
}

void PoolProposals(const Job& job) {
  job.Save("box_features", Pool(job, job.Load("proposals"), 7));
}

void SelectBoxes(const Job& job) {
  // Each proposal has a score and a box for each class, of which the first is the background.
  const Tensor scores = slice(softmax(job.Load("class_logits")), {1}, {1}, {INT64_MAX});
  const int64_t classes = scores.dims()[1];
  const Tensor deltas = reshape(job.Load("box_regression"), {scores.dims()[0], classes + 1, 4});
  const Tensor decoded =
      box_coder(job.Load("proposals"), std::nullopt, slice(deltas, {1}, {1}, {INT64_MAX}),
                {.code_type = pten::BoxCodeType::kDecodeCenterSize,
                 .axis = 1,
                 .variance = {0.1, 0.1, 0.2, 0.2},
                 .max_log_scale = std::log(1000.0 / 16)});
  const Tensor boxes = minimum(relu(flatten(decoded, 0, 1)), ForBoxes(job.Load("input_size")));

  const Tensor sides = slice(boxes, {1}, {2}, {4}) - slice(boxes, {1}, {0}, {2});
  const Tensor is_candidate = (flatten(scores) > kLeastScore) & all(sides >= kLeastSide, 1);
  const Tensor candidates = flatten(nonzero(is_candidate));
  const Tensor kept = nms(gather(boxes, candidates), kMostOverlap,
                          gather(flatten(scores), candidates), candidates % classes);
  const Tensor best = gather(candidates, slice(kept, {0}, {0}, {kMostDetections}));

  job.Save("scores", gather(flatten(scores), best));
  job.Save("labels", best % classes + 1);
  job.Save("input_boxes", gather(boxes, best));
  job.Save("mask_features", Pool(job, gather(boxes, best), 14));
}

void PasteMasks(const Job& job) {
  const Tensor photo = ReadImage(job.input);
  const Tensor size = pten::to_tensor({Height(photo), Width(photo)});
  const Tensor boxes =
      job.Load("input_boxes") * (ForBoxes(size) / ForBoxes(job.Load("input_size")));

  // The head gives a mask for each class, and a detection takes that of its label.
  const Tensor labels = job.Load("labels");
  const Tensor logits = take_along_axis(job.Load("mask_logits"), unsqueeze(labels, {1, 2, 3}), 1);
  const Tensor masks = paste_masks(sigmoid(logits), boxes, size, /*threshold=*/0.5);
  job.Save("boxes", boxes);
  job.Save("masks", masks);

  for (int64_t i = labels.numel() - 1; i >= 0; --i) {  // The best is drawn last.
    Tint(photo, select(masks, 0, i), ColourOf(i));
    DrawBox(photo, select(boxes, 0, i), ColourOf(i),
            std::to_string(select(labels, 0, i).item<int64_t>()));
  }
  job.SavePicture("instances", photo);
}

}  // namespace
}  // namespace examples

int main(int argc, char** argv) {
  return examples::RunJob(argc, argv,
                          {{"pool", examples::PoolProposals},
                           {"select", examples::SelectBoxes},
                           {"paste", examples::PasteMasks}});
}
