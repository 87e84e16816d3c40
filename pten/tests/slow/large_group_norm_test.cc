// One group of over 2^31 elements, where a 32-bit index or count wraps. It needs under 5 GB.
#include <cstdint>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

// x repeats the pixel (999, 1001), so y repeats (-1, 1).
TEST(LargeGroupNorm, MeasuresAndMapsOneHugeGroup) {
  constexpr int64_t kPixels = (1LL << 30) + 12'345;
  const Tensor pixel = TensorOf(Reshape(FromValues(DataType::FLOAT16, {999, 1001}), {1, 1, 2}));
  const Tensor pixels = expand(pixel, {1, kPixels, 2});
  for (const bool channels_last : {false, true}) {
    Tensor mean;
    Tensor variance;
    const Tensor y =
        group_norm(channels_last ? pixels : transpose(pixels, {0, 2, 1}), 1, 0, {}, {},
                   channels_last ? DataLayout::NHWC : DataLayout::NCHW, nullptr, &mean, &variance);
    EXPECT_TRUE(Holds(mean, {1, 1}, {1000}));
    EXPECT_TRUE(Holds(variance, {1, 1}, {1}));

    const uint16_t expected[] = {float16(-1.0f).x, float16(1.0f).x};
    const Tensor on_host = OnHost(y);
    const auto* data = on_host.data<float16>();
    int64_t wrong = 0;
    for (int64_t i = 0; i < 2 * kPixels; ++i) {
      wrong += data[i].x != expected[channels_last ? i % 2 : i >= kPixels];
    }
    EXPECT_EQ(wrong, 0);
  }
}

}  // namespace
}  // namespace pten::test
