// Everything around DETR's network, as transformers' image processor does it.
//
//   pten_detect prepare PHOTO FOLDER
//   python run_detr.py FOLDER
//   pten_detect finish PHOTO FOLDER
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

#include "examples/jobs/job.h"

namespace examples {
namespace {

using pten::Tensor;

constexpr double kShortSide = 800;
constexpr double kLongSide = 1333;
constexpr double kLeastScore = 0.5;

// The short side becomes kShortSide, unless the long one would then pass kLongSide. The order of
// these operations decides the last pixel.
std::vector<int64_t> InputSize(int64_t height, int64_t width) {
  const auto shorter = static_cast<double>(std::min(height, width));
  const auto longer = static_cast<double>(std::max(height, width));
  const bool is_long = longer / shorter * kShortSide > kLongSide;
  const double side = is_long ? kLongSide * shorter / longer : kShortSide;
  if (std::rint(side) == shorter) return {height, width};
  const int64_t short_side = std::lrint(side);
  const auto long_side = static_cast<int64_t>(side * longer / shorter);
  if (width < height) return {long_side, short_side};
  return {short_side, long_side};
}

void Prepare(const Job& job) {
  const Tensor photo = ReadImage(job.input);
  const Tensor resized = interpolate(photo, {.size = InputSize(Height(photo), Width(photo)),
                                             .mode = pten::InterpolateMode::kBilinear,
                                             .convention = pten::Convention::kPillow});
  job.Save("pixel_values",
           normalize(resized, {.mean = {0.485, 0.456, 0.406}, .std = {0.229, 0.224, 0.225}}));
}

void Draw(const Job& job, const Tensor& photo, const Tensor& boxes, const Tensor& labels) {
  std::vector<std::string> names;
  std::ifstream file(job.folder / "names.txt");
  for (std::string name; std::getline(file >> std::ws, name);) names.push_back(name);

  for (int64_t i = 0; i < labels.numel(); ++i) {
    const auto label = select(labels, 0, i).item<int64_t>();
    DrawBox(photo, select(boxes, 0, i), ColourOf(label),
            label < std::ssize(names) ? names[label] : std::to_string(label));
  }
  job.SavePicture("detections", photo);
}

void Finish(const Job& job) {
  const Tensor photo = ReadImage(job.input);
  const Tensor logits = select(job.Load("logits"), 0, 0);       // [queries, classes + 1]
  const Tensor centres = select(job.Load("pred_boxes"), 0, 0);  // [queries, 4], in [0, 1]

  // The last class is "no object".
  const auto [scores, labels] = max_with_index(slice(softmax(logits), {1}, {0}, {-1}), 1);
  const Tensor is_found = scores > kLeastScore;

  const Tensor corners = box_convert(centres, pten::BoxFormat::kCxcywh, pten::BoxFormat::kXyxy);
  const Tensor size = pten::to_tensor({Width(photo), Height(photo)}).cast(corners.dtype());
  const Tensor boxes = compress(corners, is_found) * tile(size, 2);

  job.Save("scores", compress(scores, is_found));
  job.Save("labels", compress(labels, is_found));
  job.Save("boxes", boxes);
  Draw(job, photo, boxes, compress(labels, is_found));
}

}  // namespace
}  // namespace examples

int main(int argc, char** argv) {
  return examples::RunJob(argc, argv,
                          {{"prepare", examples::Prepare}, {"finish", examples::Finish}});
}
