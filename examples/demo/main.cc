// Crops, flips and upsamples a photo, prints the trace of those calls and draws their results.
//
//   pten_demo [IMAGE [OUTPUT]]
#include <algorithm>
#include <cstdint>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>

#include "examples/demo/contact_sheet.h"
#include "examples/demo/test_chart.h"
#include "examples/images/image_file.h"
#include "pten/api/all.h"

// Gives the result of a call, after putting it on the sheet with the call's text as its label.
#define SHOW(title, call) sheet.Add(title, #call, call)

namespace {

using pten::Tensor;

// `photo` is uint8 [1, height, width, 3], in the NHWC layout.
void Transform(const Tensor& photo, examples::ContactSheet& sheet) {
  // Shrink it to fit in 640 x 480.
  const int64_t longest = std::max<int64_t>({photo.dims()[1] * 4 / 3, photo.dims()[2], 640});
  const int64_t h = std::max<int64_t>(photo.dims()[1] * 640 / longest, 1);
  const int64_t w = std::max<int64_t>(photo.dims()[2] * 640 / longest, 1);
  const Tensor fitted = SHOW("fitted", interpolate(photo, {.size = {h, w}}));

  // These are views: they copy no pixels.
  const int64_t y = h / 4;
  const int64_t x = w / 4;
  const Tensor crop = SHOW("crop", slice(fitted, {1, 2}, {y, x}, {h - y, w - x}));
  const Tensor flipped = SHOW("flipped", strided_slice(crop, {2}, {-1}, {INT64_MIN}, {-1}));
  const Tensor detail = slice(flipped, {1, 2}, {y / 2, x / 2}, {y / 2 + 60, x / 2 + 80});

  // Every operator takes views. A scale is for both axes, or is {height, width}.
  SHOW("doubled", interpolate(flipped, {.scale_factor = {2}}));
  SHOW("stretched", interpolate(flipped, {.scale_factor = {1, 2}}));
  SHOW("zoomed", interpolate(detail, {.scale_factor = {8}}));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 3) throw std::invalid_argument("usage: pten_demo [IMAGE [OUTPUT]]");
  const std::string input = argc > 1 ? argv[1] : "";
  const std::string output = argc > 2 ? argv[2] : "demo.png";
  examples::CheckOutputName(output, input);

  const Tensor photo = input.empty() ? examples::TestChart() : examples::ReadImage(input);
  examples::ContactSheet sheet("photo", photo);

  pten::set_trace_sink([](const pten::TraceEvent& call) { std::cout << ToString(call) << '\n'; });
  Transform(photo, sheet);
  pten::set_trace_sink(nullptr);

  examples::WritePng(output, sheet.Draw());
  std::cout << "Wrote " << output << '\n';
} catch (const std::exception& error) {
  std::cerr << "pten_demo: " << error.what() << '\n';
  return 1;
}
