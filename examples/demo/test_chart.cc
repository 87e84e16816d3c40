#include "examples/demo/test_chart.h"

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace examples {
namespace {

constexpr int kWidth = 640;
constexpr int kHeight = 480;

using Colour = std::array<uint8_t, 3>;

Colour Grey(int level) {
  const auto value = static_cast<uint8_t>(level);
  return {value, value, value};
}

Colour Hue(double angle) {
  const auto channel = [&](int thirds) {
    return static_cast<uint8_t>(150 + 105 * std::cos(angle + thirds * 2 * std::numbers::pi / 3));
  };
  return {channel(0), channel(1), channel(2)};
}

// (x, y) is measured from the centre.
bool InArrow(int x, int y) {
  const bool shaft = x >= -56 && x < 8 && std::abs(y) <= 12;
  const bool head = x >= 8 && std::abs(y) <= (60 - x) * 3 / 4;
  return shaft || head;
}

Colour ColourAt(int row, int column) {
  constexpr int kBand = 60;
  constexpr int kBar = kWidth / 8;
  if (row < kBand) return Hue((column - column % kBar) * 2 * std::numbers::pi / kWidth);
  if (row >= kHeight - kBand) return Grey(column * 255 / (kWidth - 1));

  const int x = column - kWidth / 2;
  const int y = row - kHeight / 2;
  const double radius = std::hypot(x, y);
  if (InArrow(x, y)) return Grey(255);
  if (radius < 72) return Grey(static_cast<int>(radius) % 8 == 0 ? 130 : 30);
  if (radius < 112) return Hue(std::atan2(y, x));
  if (column % 40 == 0 || row % 40 == 20) return Grey(150);
  return Grey(x < 0 && (column / 40 + (row + 20) / 40) % 2 == 0 ? 205 : 240);
}

}  // namespace

pten::Tensor TestChart() {
  auto* pixels = new Colour[size_t{kHeight} * kWidth];
  for (int i = 0; i < kHeight * kWidth; ++i) pixels[i] = ColourAt(i / kWidth, i % kWidth);
  return pten::from_blob(pixels, {1, kHeight, kWidth, 3}, pten::DataType::UINT8,
                         {.layout = pten::DataLayout::NHWC,
                          .deleter = [](void* data) { delete[] static_cast<Colour*>(data); }});
}

}  // namespace examples
