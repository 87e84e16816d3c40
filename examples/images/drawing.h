// Drawing into an image, which is as in image_file.h.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "pten/api/all.h"

namespace examples {

using Colour = std::array<uint8_t, 3>;

inline int64_t Height(const pten::Tensor& image) { return image.dims()[1]; }
inline int64_t Width(const pten::Tensor& image) { return image.dims()[2]; }

/// A view of as much of the rectangle as lies in the image.
pten::Tensor Region(const pten::Tensor& image, int64_t top, int64_t left, int64_t height,
                    int64_t width);

/// A bright one, which differs from those of the numbers near it.
Colour ColourOf(int64_t number);

void Fill(const pten::Tensor& region, const Colour& colour);

/// Mixes `colour` into the pixels where `mask`, which is [..., height, width], is true.
void Tint(const pten::Tensor& image, const pten::Tensor& mask, const Colour& colour);

/// The outline of `box`, which is (x1, y1, x2, y2), with a caption in its corner.
void DrawBox(const pten::Tensor& image, const pten::Tensor& box, const Colour& colour,
             const std::string& caption);

/// Text is ASCII, and other bytes show as "?". Its `size` is the side of one of the font's dots, in
/// pixels.
inline constexpr int64_t kCapitalDots = 7;
int64_t TextWidth(const std::string& text, int64_t size);
void DrawText(const pten::Tensor& canvas, int64_t baseline, int64_t left, const std::string& text,
              int64_t size, const Colour& colour);

}  // namespace examples
