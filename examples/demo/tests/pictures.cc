#include "examples/demo/tests/pictures.h"

#include <stb_image.h>
#include <stb_image_write.h>

#include <memory>
#include <stdexcept>

namespace examples::test {
namespace {

using namespace std::string_literals;

std::string BigEndian(uint32_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
  return text;
}

uint32_t RgbAt(const void* data, int64_t index) {
  const uint8_t* pixel = static_cast<const uint8_t*>(data) + 3 * index;
  return pixel[0] << 16 | pixel[1] << 8 | pixel[2];
}

void Append(void* text, void* data, int size) {
  static_cast<std::string*>(text)->append(static_cast<const char*>(data), size);
}

// A zlib stream of one uncompressed block, so of less than 64 KiB.
std::string Stored(const std::string& data) {
  uint32_t low = 1;
  uint32_t high = 0;
  for (const uint8_t byte : data) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  const std::string size = BigEndian(data.size(), 2);
  const std::string inverse = BigEndian(~data.size(), 2);
  return "\x78\x01\x01"s + size[1] + size[0] + inverse[1] + inverse[0] + data +
         BigEndian(high << 16 | low, 4);
}

}  // namespace

Picture::Picture(int rows, int columns, const Pixels& pixels) : height(rows), width(columns) {
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) rgb += BigEndian(pixels(y, x), 3);
  }
}

uint32_t Picture::At(int row, int column) const {
  return RgbAt(rgb.data(), int64_t{row} * width + column);
}

bool Picture::Contains(const Picture& part) const {
  const auto matches_at = [&](int top, int left) {
    for (int y = 0; y < part.height; ++y) {
      for (int x = 0; x < part.width; ++x) {
        if (At(top + y, left + x) != part.At(y, x)) return false;
      }
    }
    return true;
  };
  for (int top = 0; top + part.height <= height; ++top) {
    for (int left = 0; left + part.width <= width; ++left) {
      if (matches_at(top, left)) return true;
    }
  }
  return false;
}

Picture Noise(int height, int width) {
  // An odd factor permutes the 24-bit numbers.
  return {height, width, [&](int y, int x) { return (y * width + x + 1) * 0x9e3779U & 0xffffff; }};
}

Picture LoadPicture(const std::string& path) {
  int width = 0;
  int height = 0;
  const std::unique_ptr<uint8_t, void (*)(void*)> data(
      stbi_load(path.c_str(), &width, &height, nullptr, 3), stbi_image_free);
  if (data == nullptr) throw std::runtime_error("cannot load " + path);
  return {height, width, [&](int y, int x) { return RgbAt(data.get(), int64_t{y} * width + x); }};
}

std::string Jpeg(const Picture& picture) {
  std::string file;
  stbi_write_jpg_to_func(Append, &file, picture.width, picture.height, 3, picture.rgb.data(), 100);
  return file;
}

std::string Png(const Picture& picture) {
  std::string file;
  stbi_write_png_to_func(Append, &file, picture.width, picture.height, 3, picture.rgb.data(), 0);
  return file;
}

std::string Png(int height, int width, PngColour colour, char bits, const std::string& samples,
                const std::string& chunks) {
  std::string rows;
  const size_t row_size = samples.size() / height;
  for (size_t at = 0; at < samples.size(); at += row_size) {
    rows += '\0' + samples.substr(at, row_size);  // Unfiltered.
  }
  const std::string header =
      BigEndian(width, 4) + BigEndian(height, 4) + bits + static_cast<char>(colour) + "\0\0\0"s;
  return "\x89PNG\r\n\x1a\n" + PngChunk("IHDR", header) + chunks + PngChunk("IDAT", Stored(rows)) +
         PngChunk("IEND", "");
}

std::string PngChunk(const std::string& type, const std::string& data) {
  uint32_t crc = ~0U;
  for (const uint8_t byte : type + data) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return BigEndian(data.size(), 4) + type + data + BigEndian(~crc, 4);
}

std::string Exif(int orientation) {
  // A TIFF header, then a directory of one entry: tag 0x112, which is one 16-bit number.
  return "MM\0*\0\0\0\x08"s + "\0\x01\x01\x12\0\x03\0\0\0\x01"s + BigEndian(orientation, 2) +
         std::string(6, '\0');
}

std::string JpegWithExif(const std::string& jpeg, const std::string& exif) {
  return jpeg.substr(0, 2) + "\xff\xe1" + BigEndian(exif.size() + 8, 2) + "Exif\0\0"s + exif +
         jpeg.substr(2);
}

}  // namespace examples::test
