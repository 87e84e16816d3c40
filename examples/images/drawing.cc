// All drawing is an assignment into a slice of the image.
#include "examples/images/drawing.h"

#include <stb_easy_font.h>

#include <algorithm>
#include <iterator>
#include <span>
#include <vector>

namespace examples {

using pten::Tensor;

namespace {

Tensor TensorOf(const Colour& colour) {
  return pten::from_blob(colour.data(), {3}, pten::DataType::UINT8);
}

// stb would read past the end of its font.
std::string InFont(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return text;
}

}  // namespace

Tensor Region(const Tensor& image, int64_t top, int64_t left, int64_t height, int64_t width) {
  // To `slice`, a negative bound counts from the end.
  const auto bound = [](int64_t position) { return std::max<int64_t>(position, 0); };
  return slice(image, {1, 2}, {bound(top), bound(left)},
               {bound(top + height), bound(left + width)});
}

Colour ColourOf(int64_t number) {
  constexpr Colour kPalette[] = {{255, 190, 80},  {90, 200, 250},  {250, 110, 130}, {130, 220, 120},
                                 {190, 150, 250}, {250, 240, 110}, {90, 230, 210}};
  return kPalette[static_cast<uint64_t>(number) % std::size(kPalette)];
}

void Fill(const Tensor& region, const Colour& colour) { set_value(region, TensorOf(colour)); }

void Tint(const Tensor& image, const Tensor& mask, const Colour& colour) {
  const Tensor mixed = floor_divide(image, 2) + floor_divide(TensorOf(colour), 2);
  set_value(image, where(unsqueeze(mask, -1), mixed, image));
}

void DrawBox(const Tensor& image, const Tensor& box, const Colour& colour,
             const std::string& caption) {
  constexpr int64_t kLine = 2;
  const auto corners = clip(box, 0, 1 << 24).to_vector<int64_t>();
  const Tensor inside =
      Region(image, corners[1], corners[0], corners[3] - corners[1], corners[2] - corners[0]);
  for (const int axis : {1, 2}) {
    Fill(slice(inside, {axis}, {0}, {kLine}), colour);
    Fill(slice(inside, {axis}, {-kLine}, {INT64_MAX}), colour);
  }
  const Tensor label = Region(image, corners[1], corners[0], (kCapitalDots + 5) * kLine,
                              TextWidth(caption, kLine) + 3 * kLine);
  Fill(label, colour);
  DrawText(label, (kCapitalDots + 2) * kLine, 2 * kLine, caption, kLine, {0, 0, 0});
}

int64_t TextWidth(const std::string& text, int64_t size) {
  return stb_easy_font_width(InFont(text).data()) * size;
}

void DrawText(const Tensor& canvas, int64_t baseline, int64_t left, const std::string& text,
              int64_t size, const Colour& colour) {
  // stb gives each stroke as a rectangle, clockwise from the top left.
  struct Corner {
    float x, y, z;
    uint32_t colour;
  };
  constexpr size_t kMaxStrokesPerLetter = 16;
  std::vector<std::array<Corner, 4>> strokes(text.size() * kMaxStrokesPerLetter);
  strokes.resize(stb_easy_font_print(0, -kCapitalDots, InFont(text).data(), nullptr, strokes.data(),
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
