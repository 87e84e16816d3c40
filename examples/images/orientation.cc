#include "examples/images/orientation.h"

#include <libexif/exif-data.h>

#include <cstdint>
#include <memory>
#include <string>

namespace examples {
namespace {

constexpr int kUpright = 1;

const unsigned char* Unsigned(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

pten::Tensor Flip(const pten::Tensor& image, int axis) {
  return pten::strided_slice(image, {axis}, {-1}, {INT64_MIN}, {-1});
}

}  // namespace

int JpegOrientation(std::string_view file) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
      exif_data_new_from_data(Unsigned(file), file.size()), exif_data_unref);
  if (exif == nullptr) return kUpright;
  const ExifEntry* tag = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (tag == nullptr || tag->format != EXIF_FORMAT_SHORT || tag->size < 2) return kUpright;
  const int value = exif_get_short(tag->data, exif_data_get_byte_order(exif.get()));
  return value >= 1 && value <= 8 ? value : kUpright;
}

int PngOrientation(std::string_view file) {
  // After the signature, each chunk is a length, a type, the data and a checksum.
  size_t length = 0;
  for (size_t at = 8; at + 12 <= file.size(); at += 12 + length) {
    length = exif_get_long(Unsigned(file) + at, EXIF_BYTE_ORDER_MOTOROLA);
    if (file.substr(at + 4, 4) == "eXIf") {
      // With this header it is a JPEG's EXIF segment, which libexif also takes alone.
      return JpegOrientation(std::string("Exif\0\0", 6).append(file.substr(at + 8, length)));
    }
  }
  return kUpright;
}

pten::Tensor TurnUpright(pten::Tensor image, int orientation) {
  // The value names the corner that is stored first, clockwise from the top left: 1 to 4 if the
  // stored rows are rows, and 5 to 8 if they are columns.
  const int corner = (orientation - 1) % 4;
  if (orientation > 4) image = pten::transpose(image, {0, 2, 1, 3});
  if (corner == 1 || corner == 2) image = Flip(image, 2);
  if (corner == 2 || corner == 3) image = Flip(image, 1);
  return image;
}

}  // namespace examples
