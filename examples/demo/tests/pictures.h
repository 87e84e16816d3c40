// Pictures for the demo's tests, and the bytes of files that hold them. None of this uses pten.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace examples::test {

struct Picture {
  /// 0xRRGGBB for a row and a column.
  using Pixels = std::function<uint32_t(int, int)>;

  Picture(int rows, int columns, const Pixels& pixels);

  uint32_t At(int row, int column) const;

  /// Whether some rectangle of this picture is exactly `part`.
  bool Contains(const Picture& part) const;

  int height;
  int width;
  std::string rgb;
};

/// No two of its pixels are alike.
Picture Noise(int height, int width);

Picture LoadPicture(const std::string& path);

std::string Jpeg(const Picture& picture);
std::string Png(const Picture& picture);

enum class PngColour : char { kGrey = 0, kRgb = 2, kPalette = 3, kGreyAlpha = 4, kRgba = 6 };

/// A PNG of any kind. `samples` are its rows end to end, and `chunks` go before them.
std::string Png(int height, int width, PngColour colour, char bits, const std::string& samples,
                const std::string& chunks = "");
std::string PngChunk(const std::string& type, const std::string& data);

/// EXIF data that holds only an orientation.
std::string Exif(int orientation);
std::string JpegWithExif(const std::string& jpeg, const std::string& exif);

}  // namespace examples::test
