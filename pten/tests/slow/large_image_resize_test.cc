// uint8 images whose offsets do not fit in 32 bits. The test needs under 4 GB.
#include <algorithm>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

constexpr int64_t kSide = 15'450;  // Three times that, squared, is just past 2^31.

uint8_t Pattern(int64_t i) {
  return static_cast<uint8_t>(static_cast<uint64_t>(i) * 0x9e3779b97f4a7c15 >> 56);
}

// OpenCV's area repeats each pixel three times, and its linear picks the middle one again.
TEST(LargeImageResize, WritesAndReadsPixelsPast2To31) {
  Tensor x = empty({1, 1, kSide, kSide}, DataType::UINT8);
  auto* pixels = x.data<uint8_t>();
  for (int64_t i = 0; i < kSide * kSide; ++i) pixels[i] = Pattern(i);
  const auto resize = [](const Tensor& image, int64_t side, InterpolateMode mode) {
    return interpolate(image,
                       {.size = {side, side}, .mode = mode, .convention = Convention::kOpenCV});
  };
  const Tensor large = resize(OnTestPlace(x), 3 * kSide, InterpolateMode::kArea);
  const Tensor back = OnHost(resize(large, kSide, InterpolateMode::kBilinear));
  EXPECT_TRUE(std::equal(pixels, pixels + x.numel(), back.data<uint8_t>()));
}

}  // namespace
}  // namespace pten::test
