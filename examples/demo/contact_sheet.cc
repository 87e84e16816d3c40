#include "examples/demo/contact_sheet.h"

#include <algorithm>
#include <cstdint>
#include <sstream>
#include <utility>

#include "examples/images/drawing.h"

namespace examples {
namespace {

using pten::Tensor;

constexpr Colour kPaper = {17, 20, 27};
constexpr Colour kCard = {33, 38, 50};
constexpr Colour kBright = {240, 243, 248};
constexpr Colour kDim = {160, 172, 192};
constexpr Colour kAccent = {255, 190, 80};

constexpr int64_t kColumns = 3;
constexpr int64_t kGap = 20;  // Between the cards, and inside their edges.
constexpr int64_t kHeadingHeight = 96;
constexpr int64_t kLabelHeight = 76;

// Sizes of text.
constexpr int64_t kLarge = 5;
constexpr int64_t kMedium = 3;
constexpr int64_t kSmall = 2;

void DrawCard(const Tensor& card, const std::string& name, const std::string& caption,
              const Tensor& image) {
  Fill(card, kCard);
  const int64_t first_line = kGap + kCapitalDots * kMedium;
  const std::string shape = ToString(image.dims());
  DrawText(card, first_line, kGap, name, kMedium, kBright);
  DrawText(card, first_line, Width(card) - kGap - TextWidth(shape, kSmall), shape, kSmall, kAccent);
  DrawText(card, first_line + 32, kGap, caption, kSmall, kDim);

  set_value(Region(card, (Height(card) + kLabelHeight - Height(image)) / 2,
                   (Width(card) - Width(image)) / 2, Height(image), Width(image)),
            image);
}

}  // namespace

ContactSheet::ContactSheet(const std::string& name, const Tensor& source) {
  std::ostringstream text;
  text << name << " is " << source.dtype() << ' ' << source.dims() << ", " << source.layout();
  heading_ = text.str();
}

Tensor ContactSheet::Add(std::string name, std::string caption, const Tensor& image) {
  panels_.push_back({std::move(name), std::move(caption), image});
  return image;
}

Tensor ContactSheet::Draw() const {
  int64_t widest = 0;
  int64_t tallest = 0;
  for (const Panel& panel : panels_) {
    widest = std::max({widest, Width(panel.image), TextWidth(panel.caption, kSmall)});
    tallest = std::max(tallest, Height(panel.image));
  }
  const int64_t card_width = widest + 2 * kGap;
  const int64_t card_height = kLabelHeight + tallest + 2 * kGap;
  const auto left_of = [&](int64_t column) { return kGap + column * (card_width + kGap); };
  const auto top_of = [&](int64_t row) { return kHeadingHeight + row * (card_height + kGap); };

  const int64_t rows = (std::ssize(panels_) + kColumns - 1) / kColumns;
  Tensor sheet = pten::empty({1, top_of(rows), left_of(kColumns), 3}, pten::DataType::UINT8);
  Fill(sheet, kPaper);
  const int64_t baseline = (kHeadingHeight + kCapitalDots * kLarge) / 2;
  DrawText(sheet, baseline, 2 * kGap, "pten", kLarge, kAccent);
  DrawText(sheet, baseline, 4 * kGap + TextWidth("pten", kLarge), heading_, kMedium, kDim);

  for (int64_t i = 0; i < std::ssize(panels_); ++i) {
    const auto& [name, caption, image] = panels_[i];
    DrawCard(Region(sheet, top_of(i / kColumns), left_of(i % kColumns), card_height, card_width),
             name, caption, image);
  }
  return sheet;
}

}  // namespace examples
