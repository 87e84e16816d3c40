// All drawing is an assignment into a slice of the image.
#include "examples/images/drawing.h"

#include <stb_easy_font.h>

#include <span>
#include <vector>

namespace examples {

using pten::Tensor;

Tensor Region(const Tensor& image, int64_t top, int64_t left, int64_t height, int64_t width) {
  return pten::slice(image, {1, 2}, {top, left}, {top + height, left + width});
}

void Fill(Tensor region, const Colour& colour) {
  const Tensor repeated =
      pten::from_blob(colour.data(), region.shape(), region.dtype(), {.strides = {0, 0, 0, 1}});
  pten::assign(repeated, &region);
}

int64_t TextWidth(std::string text, int64_t size) {
  return stb_easy_font_width(text.data()) * size;
}

void DrawText(const Tensor& canvas, int64_t baseline, int64_t left, std::string text, int64_t size,
              const Colour& colour) {
  // stb gives each stroke as a rectangle, clockwise from the top left.
  struct Corner {
    float x, y, z;
    uint32_t colour;
  };
  constexpr size_t kMaxStrokesPerLetter = 16;
  std::vector<std::array<Corner, 4>> strokes(text.size() * kMaxStrokesPerLetter);
  strokes.resize(stb_easy_font_print(0, -kCapitalDots, text.data(), nullptr, strokes.data(),
                                     static_cast<int>(std::span(strokes).size_bytes())));

  const auto pixels = [&](float dots) { return static_cast<int64_t>(dots) * size; };
  for (const auto& stroke : strokes) {
    const Corner& from = stroke[0];
    const Corner& to = stroke[2];
    Fill(Region(canvas, baseline + pixels(from.y), left + pixels(from.x), pixels(to.y - from.y),
                pixels(to.x - from.x)),
         colour);
  }
}

}  // namespace examples
