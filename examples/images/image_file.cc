#include "examples/images/image_file.h"

#include <stb_image.h>
#include <stb_image_write.h>
#include <strings.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <system_error>

#include "examples/images/orientation.h"

namespace examples {
namespace {

namespace fs = std::filesystem;

// stb counts bytes in an int, and a pixel can take eight.
constexpr int64_t kMaxPixels = 250'000'000;
constexpr uintmax_t kMaxFileSize = 1'000'000'000;
constexpr char kTooLarge[] =
    "it is too large: the limits are 250 megapixels, 16777216 pixels a side and a file of 1 GB";

constexpr int kRgba = 4;

[[noreturn]] void Fail(const std::string& verb, std::string path, const std::string& cause) {
  std::replace(path.begin(), path.end(), '\n', '?');
  throw std::runtime_error("cannot " + verb + " '" + path + "': " + cause);
}

std::string ReadFile(const std::string& path) {
  std::error_code error;
  if (fs::is_other(path, error)) Fail("read", path, "it is not a regular file");
  const uintmax_t size = fs::file_size(path, error);
  if (error) Fail("read", path, error.message());
  if (size == 0) Fail("read", path, "it is empty");
  if (size > kMaxFileSize) Fail("read", path, kTooLarge);

  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(bytes.data(), std::ssize(bytes))) Fail("read", path, std::strerror(errno));
  return bytes;
}

// Feeds the decoder and notes if it runs out, as some releases of stb then make up the rest.
struct Source {
  std::string_view rest;
  bool ran_out = false;

  static int Read(void* self, char* data, int size) {
    auto& source = *static_cast<Source*>(self);
    source.ran_out |= source.rest.empty();
    const auto count = static_cast<int>(source.rest.copy(data, size));
    Skip(self, count);
    return count;
  }
  static void Skip(void* self, int count) {
    std::string_view& rest = static_cast<Source*>(self)->rest;
    rest.remove_prefix(std::min<size_t>(count, rest.size()));
  }
  static int AtEnd(void* self) { return static_cast<Source*>(self)->rest.empty(); }

  static constexpr stbi_io_callbacks kCallbacks = {Read, Skip, AtEnd};
};

void BlendOntoWhite(uint8_t* pixels, int64_t count) {
  for (uint8_t* pixel = pixels; pixel != pixels + count * kRgba; pixel += kRgba) {
    const int alpha = pixel[3];
    if (alpha == 255) continue;
    for (int c = 0; c < 3; ++c) pixel[c] = 255 - ((255 - pixel[c]) * alpha + 127) / 255;
  }
}

pten::Tensor Decode(const std::string& path, std::string_view bytes) {
  int width = 0;
  int height = 0;
  Source header{bytes};
  if (stbi_info_from_callbacks(&Source::kCallbacks, &header, &width, &height, nullptr) &&
      int64_t{width} * height > kMaxPixels) {
    Fail("read", path, kTooLarge);
  }

  Source source{bytes};
  std::unique_ptr<uint8_t, void (*)(void*)> pixels(
      stbi_load_from_callbacks(&Source::kCallbacks, &source, &width, &height, nullptr, kRgba),
      stbi_image_free);
  if (source.ran_out) Fail("read", path, "it is truncated or damaged");
  if (pixels == nullptr) {
    const std::string reason = stbi_failure_reason() != nullptr ? stbi_failure_reason() : "";
    if (reason == "too large") Fail("read", path, kTooLarge);
    if (reason == "outofmem") Fail("read", path, "there is not enough memory");
    Fail("read", path, "it is truncated or damaged, or uses a rare encoding");
  }
  BlendOntoWhite(pixels.get(), int64_t{width} * height);

  // The tensor borrows the pixels, and frees them when its last view is gone.
  const pten::Tensor rgba =
      pten::from_blob(pixels.release(), {1, height, width, kRgba}, pten::DataType::UINT8,
                      {.layout = pten::DataLayout::NHWC, .deleter = stbi_image_free});
  return pten::slice(rgba, {3}, {0}, {3});
}

}  // namespace

pten::Tensor ReadImage(const std::string& path) {
  const std::string bytes = ReadFile(path);
  const bool is_png = bytes.starts_with("\x89PNG");
  if (!is_png && !bytes.starts_with("\xff\xd8")) Fail("read", path, "it is not a JPEG or a PNG");
  const pten::Tensor stored = Decode(path, bytes);
  return TurnUpright(stored, is_png ? PngOrientation(bytes) : JpegOrientation(bytes));
}

void CheckOutputName(const std::string& output, const std::string& input) {
  std::error_code absent;
  if (fs::equivalent(output, input, absent)) Fail("write", output, "it is the input image");
  const fs::path extension = fs::path(output).extension();
  if (!extension.empty() && strcasecmp(extension.c_str(), ".png") != 0) {
    Fail("write", output, "the output is a PNG, so end its name with .png");
  }
}

void WritePng(const std::string& path, const pten::Tensor& image) {
  // stb's own writer of files ignores a full disk.
  std::string bytes;
  const auto append = [](void* text, void* data, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(data), size);
  };
  const pten::Tensor packed = image.contiguous();
  if (!stbi_write_png_to_func(append, &bytes, static_cast<int>(packed.dims()[2]),
                              static_cast<int>(packed.dims()[1]), 3, packed.data(), 0)) {
    Fail("write", path, "there is not enough memory");
  }

  std::ofstream file(path, std::ios::binary);
  if (file << bytes) file.close();
  if (!file) Fail("write", path, std::strerror(errno));
}

}  // namespace examples
