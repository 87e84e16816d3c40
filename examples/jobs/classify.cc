// A classifier's input, with the bits of torchvision's evaluation transform on a Pillow image.
//
//   pten_classify PHOTO FOLDER
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "examples/jobs/job.h"

namespace examples {
namespace {

using pten::Tensor;

constexpr int64_t kShortSide = 256;
constexpr int64_t kCrop = 224;

// `lrint` rounds a half to even, as Python does.
int64_t CropStart(int64_t size) { return std::lrint(static_cast<double>(size - kCrop) / 2); }

void Classify(const Job& job) {
  const Tensor photo = ReadImage(job.input);  // uint8 [1, H, W, 3]

  const int64_t shorter = std::min(Height(photo), Width(photo));
  const int64_t height = Height(photo) * kShortSide / shorter;
  const int64_t width = Width(photo) * kShortSide / shorter;
  const Tensor resized = interpolate(photo, {.size = {height, width},
                                             .mode = pten::InterpolateMode::kBilinear,
                                             .convention = pten::Convention::kPillow});

  const int64_t top = CropStart(height);
  const int64_t left = CropStart(width);
  const Tensor crop = slice(resized, {1, 2}, {top, left}, {top + kCrop, left + kCrop});

  job.Save("input", normalize(crop, {.mean = {0.485, 0.456, 0.406}, .std = {0.229, 0.224, 0.225}}));
  job.SavePicture("crop", crop);
}

}  // namespace
}  // namespace examples

int main(int argc, char** argv) { return examples::RunJob(argc, argv, examples::Classify); }
