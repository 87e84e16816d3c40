// interpolate on uint8, in the conventions of the imaging libraries. Each checksum is of what the
// library itself made of Noise: OpenCV 4.13.0, Pillow 12.3.0 or PyTorch 2.10.0.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <memory>
#include <optional>

#include "pten/tests/support/harness.h"
#include "pten/tests/support/scratch_limit.h"

namespace pten::test {
namespace {

using enum Convention;
using enum InterpolateMode;

struct Target {
  IntArray size = {};
  FloatArray scale_factor = {};
};

Target To(int64_t height, int64_t width) { return {.size = {height, width}}; }
Target By(double height, double width) { return {.scale_factor = {height, width}}; }

struct Case {
  DDim shape;  // Channels last.
  Target target;
  uint32_t checksum;
};

Array Noise(const DDim& shape) {
  Array x(DataType::UINT8, shape);
  for (uint32_t i = 0; std::byte & byte : x.bytes) {
    const uint32_t bits = i++ * 2654435761U;
    byte = static_cast<std::byte>((bits ^ bits >> 15) * 2246822519U >> 24);
  }
  return x;
}

// FNV-1a.
uint32_t Checksum(const Array& x) {
  uint32_t hash = 2166136261U;
  for (const std::byte byte : x.bytes) hash = (hash ^ static_cast<uint32_t>(byte)) * 16777619U;
  return hash;
}

Array Transposed(const Array& x, const IntArray& order) {
  return Read(transpose(TensorOf(x), order));
}

// Every form, layout, target and thread count must give what packed pixels give without vectors.
Array ResizeInEveryWay(const Array& x, InterpolateOptions options, const Target& target,
                       const std::vector<Form>& forms) {
  options.size = target.size;
  options.scale_factor = target.scale_factor;
  const auto call = [=](DataLayout layout) {
    return [=](const Tensors& in, Tensor* out) {
      InterpolateOptions in_layout = options;
      in_layout.data_format = layout;
      return interpolate(in[0], in_layout, out);
    };
  };
  const auto plainly = [&](const Arrays& in) {
    const CPUScope scope({.max_threads = 1, .simd = SimdTarget::kBaseline});
    return Read(call(DataLayout::NHWC)({TensorOf(in[0])}, nullptr));
  };
  const auto by_planes = [&](const Arrays& in) {
    return Transposed(plainly({Transposed(in[0], {0, 2, 3, 1})}), {0, 3, 1, 2});
  };
  EXPECT_TRUE(MatchesReference({call(DataLayout::NHWC), plainly}, {x}, forms));
  EXPECT_TRUE(
      MatchesReference({call(DataLayout::NCHW), by_planes}, {Transposed(x, {0, 3, 1, 2})}, forms));
  return plainly({x});
}

void Check(const InterpolateOptions& options, const std::vector<Case>& cases,
           const std::vector<Form>& forms = AllForms()) {
  for (const auto& [shape, target, checksum] : cases) {
    SCOPED_TRACE(testing::Message()
                 << shape << " to " << target.size << " or by " << target.scale_factor);
    EXPECT_EQ(Checksum(ResizeInEveryWay(Noise(shape), options, target, forms)), checksum);
  }
}

TEST(InterpolateBytes, OpenCVLinear) {
  Check({.mode = kBilinear, .convention = kOpenCV}, {{{2, 7, 19, 3}, To(16, 45), 0x00545076},
                                                     {{1, 23, 101, 3}, To(5, 24), 0x6792bb39},
                                                     {{1, 9, 150, 1}, To(13, 70), 0xdd6313a3},
                                                     {{1, 5, 6, 19}, To(7, 4), 0x3d077c9b},
                                                     {{1, 1, 1, 4}, To(3, 20), 0x3aceab55},
                                                     {{1, 12, 40, 2}, To(1, 1), 0x44f6a3c2},
                                                     {{1, 9, 99, 3}, To(3, 33), 0x0274e968},
                                                     {{1, 7, 31, 3}, By(1.7, 0.7), 0x782e89e7},
                                                     {{1, 7, 31, 4}, By(1.01, 2.0), 0x24cd91a8},
                                                     {{1, 6, 70, 2}, To(3, 35), 0xf4c003e7},
                                                     {{1, 7, 43, 3}, By(0.5, 0.5), 0x26720e95}});
}

TEST(InterpolateBytes, OpenCVAreaByWholeFactors) {
  Check({.mode = kArea, .convention = kOpenCV}, {{{2, 6, 70, 3}, To(3, 35), 0xcfd9e6da},
                                                 {{1, 6, 40, 5}, To(3, 20), 0x28dd8333},
                                                 {{1, 12, 120, 1}, To(4, 40), 0xa3f3388f},
                                                 {{1, 8, 60, 4}, To(2, 60), 0x06432f73},
                                                 {{1, 11, 47, 3}, By(0.25, 0.25), 0x0e28c0dc},
                                                 {{1, 9, 45, 3}, By(0.25, 0.25), 0xd13380df},
                                                 {{1, 7, 43, 1}, By(0.5, 0.5), 0x47a76886},
                                                 {{1, 12, 40, 2}, To(1, 1), 0x5258e90c}});
}

TEST(InterpolateBytes, OpenCVAreaByOtherFactors) {
  Check({.mode = kArea, .convention = kOpenCV}, {{{1, 23, 101, 3}, To(5, 24), 0x7dc4f7b6},
                                                 {{2, 9, 150, 1}, To(8, 70), 0x57e9b3b7},
                                                 {{1, 10, 41, 4}, By(0.3, 0.7), 0x6045067c},
                                                 {{1, 10, 41, 2}, To(5, 17), 0xeff09a3b},
                                                 {{2, 7, 19, 3}, To(16, 45), 0x7fb18319},
                                                 {{1, 9, 150, 1}, To(13, 70), 0x944f4706},
                                                 {{1, 5, 9, 3}, By(2.0, 3.0), 0xf08b38a1}});
}

TEST(InterpolateBytes, PillowBilinear) {
  Check({.mode = kBilinear, .convention = kPillow}, {{{2, 7, 19, 3}, To(16, 45), 0x6a12a3c9},
                                                     {{1, 23, 101, 3}, To(5, 24), 0x8d4e5404},
                                                     {{1, 9, 150, 1}, To(13, 70), 0x12e19618},
                                                     {{1, 1, 1, 4}, To(3, 20), 0x3aceab55},
                                                     {{1, 6, 30, 3}, To(6, 41), 0xf8ac0406},
                                                     {{1, 300, 3, 1}, To(18, 7), 0xfc11ace5},
                                                     {{1, 301, 3, 1}, To(18, 7), 0x24a32991}});
}

TEST(InterpolateBytes, PillowBicubic) {
  Check({.mode = kBicubic, .convention = kPillow}, {{{2, 7, 19, 3}, To(16, 45), 0x5a842f7d},
                                                    {{1, 23, 101, 3}, To(5, 24), 0xdfba3a81},
                                                    {{1, 9, 150, 1}, To(13, 70), 0x664d0f31},
                                                    {{1, 5, 6, 19}, To(7, 4), 0x3d0044d4},
                                                    {{1, 6, 30, 3}, To(11, 30), 0xbde125f1}});
}

TEST(InterpolateBytes, PillowBox) {
  Check({.mode = kBox, .convention = kPillow}, {{{2, 7, 19, 3}, To(16, 45), 0x218721e2},
                                                {{1, 23, 101, 3}, To(5, 24), 0x19ee44f7},
                                                {{1, 9, 150, 1}, To(13, 70), 0xdb2f7dd6},
                                                {{1, 12, 36, 3}, To(8, 24), 0x72bf9c39}});
}

TEST(InterpolateBytes, PillowLanczos) {
  Check({.mode = kLanczos, .convention = kPillow}, {{{2, 7, 19, 3}, To(16, 45), 0x0ed26c91},
                                                    {{1, 23, 101, 3}, To(5, 24), 0x2ad3ffa4},
                                                    {{1, 9, 150, 1}, To(13, 70), 0xb4534387},
                                                    {{1, 12, 40, 2}, To(1, 1), 0x5358ea9f},
                                                    {{1, 2, 900, 1}, To(3, 4), 0x0cb90874}});
}

TEST(InterpolateBytes, TorchBilinear) {
  Check({.mode = kBilinear, .convention = kTorch}, {{{2, 7, 19, 3}, To(16, 45), 0x6a12a3c9},
                                                    {{1, 23, 101, 3}, To(5, 24), 0x57a92a2c},
                                                    {{1, 9, 150, 1}, To(13, 70), 0xc0103ded},
                                                    {{1, 5, 6, 19}, To(7, 4), 0x732452b3},
                                                    {{1, 1, 1, 4}, To(3, 20), 0x3aceab55},
                                                    {{1, 8, 40, 3}, To(4, 20), 0xcfe8e554},
                                                    {{1, 7, 31, 3}, By(1.1, 1.7), 0x6ec6ce25}});
}

TEST(InterpolateBytes, TorchBicubic) {
  Check({.mode = kBicubic, .convention = kTorch}, {{{2, 7, 19, 3}, To(16, 45), 0x5b1c5c84},
                                                   {{1, 23, 101, 3}, To(5, 24), 0x87fada9e},
                                                   {{1, 5, 6, 19}, To(7, 4), 0x52222fa2},
                                                   {{1, 2, 2, 3}, To(5, 21), 0xfea17f55},
                                                   {{1, 4, 40, 3}, To(8, 80), 0xa2f42a4d},
                                                   {{1, 7, 31, 3}, By(1.1, 0.7), 0xbd9e08c4}});
}

TEST(InterpolateBytes, TorchAntialiased) {
  Check({.mode = kBilinear, .antialias = true, .convention = kTorch},
        {{{2, 7, 19, 3}, To(16, 45), 0x6a12a3c9},
         {{1, 23, 101, 3}, To(5, 24), 0x8d4e5404},
         {{1, 9, 150, 1}, To(13, 70), 0x12e19618},
         {{1, 12, 40, 2}, To(1, 1), 0x5358ea9f}});
  Check({.mode = kBicubic, .antialias = true, .convention = kTorch},
        {{{2, 7, 19, 3}, To(16, 45), 0x776f2717},
         {{1, 23, 101, 3}, To(5, 24), 0xfd7a006f},
         {{1, 5, 6, 19}, To(7, 4), 0x0834470a}});
}

TEST(InterpolateBytes, TorchWithAlignedCorners) {
  Check({.mode = kBilinear, .align_corners = true, .convention = kTorch},
        {{{2, 7, 19, 3}, To(16, 45), 0x022f0049},
         {{1, 23, 101, 3}, To(5, 24), 0xcc46764b},
         {{1, 12, 40, 2}, To(1, 1), 0x3476cee6}});
  Check({.mode = kBicubic, .align_corners = true, .antialias = true, .convention = kTorch},
        {{{2, 7, 19, 3}, To(16, 45), 0x8385b2d9}, {{1, 23, 101, 3}, To(5, 24), 0x8e863ae0}});
}

// These reach threads, several strips and bands, and taps too many for tables.
TEST(InterpolateBytes, LargeImages) {
  const std::vector<Form> forms = {Form::kCropped};
  Check({.mode = kBilinear, .convention = kOpenCV},
        {{{1, 120, 160, 3}, To(200, 267), 0xdc1fa3cf},
         {{1, 3, 2000, 3}, To(5, 3001), 0x1c8d523a},
         {{1, 3, 2, 1}, To(40000, 3), 0xa28c6ba2}},
        forms);
  Check({.mode = kArea, .convention = kOpenCV},
        {{{1, 270, 480, 3}, To(64, 114), 0x890dfc13},
         {{1, 600, 600, 1}, To(1, 2), 0xef5a8bca},
         {{1, 2, 100001, 1}, To(1, 2), 0xef5a8bca}},
        forms);
  Check({.mode = kBicubic, .convention = kPillow},
        {{{2, 270, 480, 3}, To(64, 114), 0xa4d6069f}, {{1, 2, 40000, 1}, To(1, 3), 0xc87e9c19}},
        forms);
  Check({.mode = kBilinear, .antialias = true, .convention = kTorch},
        {{{1, 270, 480, 3}, To(64, 114), 0xddc02ac5}, {{1, 40000, 2, 1}, To(3, 3), 0x0706fbf7}},
        forms);
}

// A GPU's tile holds up to 256 outputs of a row and 32 channels, and fewer as the ratio grows.
TEST(InterpolateBytes, TilesOfEveryShape) {
  const std::vector<Form> forms = {Form::kContiguous, Form::kChannelsLast, Form::kChannelsFirst,
                                   Form::kFlipped};
  Check({.mode = kBilinear, .convention = kOpenCV},
        {{{1, 3, 11, 41}, To(4, 13), 0xde6bac3f},
         {{1, 2, 9000, 3}, To(3, 2), 0x7806efc9},
         {{1, 1, 37, 3}, To(2, 50), 0x381901b9}},
        forms);
  Check({.mode = kBilinear, .antialias = true, .convention = kTorch},
        {{{1, 3, 330, 33}, To(2, 3), 0xc8d1847b}, {{1, 130, 400, 3}, To(31, 95), 0x7da770e6}},
        forms);
  Check({.mode = kArea, .convention = kOpenCV},
        {{{1, 200, 301, 1}, To(47, 140), 0x9cd1bf57},
         {{1, 203, 140, 1}, To(2, 137), 0xeed8e246},
         {{1, 254, 508, 1}, To(1, 2), 0xef5a8bca}},
        {Form::kContiguous});
  Check({.mode = kBilinear, .convention = kOpenCV}, {{{1, 2, 3, 1}, To(2, 33000), 0x336dfdff}},
        {Form::kContiguous});
}

// Past 256 taps a GPU has another kernel. These have enough outputs for a misplaced tap to show.
TEST(InterpolateBytes, HundredsOfTaps) {
  const std::vector<Form> forms = {Form::kFlipped};
  Check({.mode = kLanczos, .convention = kPillow},
        {{{1, 2, 9000, 1}, To(1, 150), 0x74b8fc4f}, {{1, 9000, 2, 1}, To(150, 2), 0xcd77902b}},
        forms);
  Check({.mode = kBilinear, .convention = kPillow}, {{{2, 3, 300, 2}, To(270, 2), 0x50844557}},
        forms);
  Check(
      {.mode = kArea, .convention = kOpenCV},
      {{{1, 1100, 300, 1}, To(201, 1), 0x16f4d1ec}, {{1, 5, 700, 2}, By(0.5, 0.0025), 0xa16079bf}},
      forms);
}

// Outputs come to lie too far apart for a window, and then for a vector. Only the vectors are in
// question here, as other tests check the plain loops.
TEST(InterpolateBytes, VectorsFollowAnyRatio) {
  SKIP_UNLESS_CPU();
  for (const int64_t channels : {1, 2, 3, 4, 7, 8}) {
    const Array x = Noise({2, 5, 257, channels});
    for (const int64_t width : {29, 33, 41, 61, 77, 129, 201, 400}) {
      const bool antialias = width < 100 || channels % 2 == 0;
      const Convention convention = antialias && width % 3 == 2 ? kPillow : kTorch;
      ResizeInEveryWay(x, {.mode = kBilinear, .antialias = antialias, .convention = convention},
                       To(9, width), {Form::kContiguous, Form::kFlipped});
    }
  }
}

// Keys' filter at a = -0.75, for the tap `k` pixels after the one before output `j`'s coordinate.
std::pair<int64_t, double> CubicTap(int64_t in, int64_t out, int64_t j, int k) {
  const double x = (double(j) + 0.5) * double(in) / double(out) - 0.5;
  const double d = std::abs(std::floor(x) + k - x);
  const double weight = d < 1 ? (1.25 * d - 2.25) * d * d + 1 : -0.75 * (d - 1) * (d - 2) * (d - 2);
  return {std::clamp<int64_t>(int64_t(std::floor(x)) + k, 0, in - 1), weight};
}

// OpenCV's builds differ here, so the reference is the exact value that they all approximate.
TEST(InterpolateBytes, OpenCVCubicRoundsTheExactValue) {
  for (const auto& [shape, target] : {std::pair{DDim{1, 7, 19, 3}, To(16, 45)},
                                      {DDim{1, 23, 101, 1}, To(5, 24)},
                                      {DDim{1, 2, 3, 11}, To(5, 4)}}) {
    const Array x = Noise(shape);
    const Array y =
        ResizeInEveryWay(x, {.mode = kBicubic, .convention = kOpenCV}, target, AllForms());
    for (int64_t i = 0; i < y.size(); ++i) {
      const DDim index = Unravel(i, y.shape);
      Real exact = 0;
      for (int k = 0; k < 16; ++k) {
        const auto [h, h_weight] = CubicTap(shape[1], y.shape[1], index[1], k / 4 - 1);
        const auto [w, w_weight] = CubicTap(shape[2], y.shape[2], index[2], k % 4 - 1);
        exact += h_weight * w_weight * x.get(Ravel({0, h, w, index[3]}, shape)).real();
      }
      ASSERT_NEAR(y.get(i).real(), std::clamp<Real>(exact, 0, 255), 0.6)
          << index << " of " << y.shape;
    }
  }
}

TEST(InterpolateBytes, OneSpatialAxisIsARow) {
  const Tensor x = TensorOf(Reshape(FromValues(DataType::UINT8, {0, 255, 7, 100}), {1, 1, 4}));
  const auto resize = [&](Convention convention) {
    return interpolate(x, {.size = {3}, .mode = kLinear, .convention = convention});
  };
  EXPECT_TRUE(Holds(resize(kOpenCV), {1, 1, 3}, {42, 131, 85}));
  EXPECT_TRUE(Holds(resize(kPillow), {1, 1, 3}, {76, 131, 72}));
}

// The sum of this area is past 2^31.
TEST(InterpolateBytes, AveragesAHugeArea) {
  const Tensor x = Full({1, 1, 3000, 3000}, 251, DataType::UINT8);
  EXPECT_TRUE(Holds(interpolate(x, {.size = {1, 1}, .mode = kArea, .convention = kOpenCV}),
                    {1, 1, 1, 1}, {251}));
}

// While it lives, operators on TestPlace() get no more than `limit` bytes at a time.
class LimitedMemory final : public Allocator {
 public:
  explicit LimitedMemory(int64_t limit, int max_threads = 1) : room_(limit) {
    if (TestsGpu()) {
      unlimited_ = GPUContext::Current().allocator();
      gpu_scope_.emplace(GPUOptions{.allocator = this});
    } else {
      unlimited_ = CPUContext::Current().allocator();
      cpu_scope_.emplace(CPUOptions{.max_threads = max_threads, .allocator = this});
    }
  }

  std::shared_ptr<Allocation> Allocate(size_t bytes) override {
    if (static_cast<int64_t>(bytes) > room_) return nullptr;
    room_ -= static_cast<int64_t>(bytes);
    const std::shared_ptr<Allocation> memory = unlimited_->Allocate(bytes);
    return std::make_shared<ExternalAllocation>(
        memory->ptr(), bytes, memory->place(),
        [this, memory, bytes] { room_ += static_cast<int64_t>(bytes); });
  }

 private:
  std::atomic<int64_t> room_;
  Allocator* unlimited_;
  std::optional<CPUScope> cpu_scope_;
  std::optional<GPUScope> gpu_scope_;
};

TEST(InterpolateBytes, ReadsPaddedRowsWithoutACopy) {
  const Tensor crop = slice(Full({1, 1000, 1100, 3}, 9, DataType::UINT8), {2}, {50}, {1050});
  LimitedMemory limit(crop.numel() / 10);
  for (const Convention convention : {kOpenCV, kPillow, kTorch}) {
    EXPECT_TRUE(Holds(interpolate(crop, {.size = {100, 100},
                                         .mode = kBilinear,
                                         .data_format = DataLayout::NHWC,
                                         .convention = convention}),
                      BroadcastTo(FromValues(DataType::UINT8, {9}), {1, 100, 100, 3})));
  }
}

TEST(InterpolateBytes, KeepsTablesSmallOnALongAxis) {
  constexpr int64_t kLong = 3'000'000;
  const std::pair<DDim, IntArray> cases[] = {{{1, 1, 1, kLong}, {1, 2}},
                                             {{1, 1, kLong, 1}, {2, 1}},
                                             {{1, 1, 1, 2}, {1, kLong}},
                                             {{1, 1, 2, 1}, {kLong, 1}}};
  for (const auto& [shape, size] : cases) {
    const Tensor x = Full(shape, 0, DataType::UINT8);
    LimitedMemory limit(2 * kLong, /*max_threads=*/2);
    EXPECT_NO_THROW(interpolate(x, {.size = size, .mode = kBilinear, .convention = kPillow}))
        << shape;
  }
}

// However many threads there are to hold tables and rings.
TEST(InterpolateBytes, KeepsScratchWithinTheLimit) {
  SKIP_UNLESS_CPU();
  const std::pair<DDim, IntArray> cases[] = {{{1, 1, 1, 1'000'000}, {1, 1024}},
                                             {{1, 1, 1, 300'000}, {1, 200'000}},
                                             {{1, 1, 3000, 1024}, {1, 1024}},
                                             {{512, 1, 4000, 1}, {1, 1}}};
  for (const auto& [shape, size] : cases) {
    const Tensor x = Full(shape, 0, DataType::UINT8);
    const InterpolateOptions options = {.size = size, .mode = kBicubic, .convention = kPillow};
    EXPECT_TRUE(ScratchIsWithinLimit({x}, [&] { return interpolate(x, options); })) << shape;
  }
}

// Pillow shortens a very tall image first, which leaves no room to rearrange it as well.
TEST(InterpolateBytes, CountsTheImageBetweenThePassesAsScratch) {
  SKIP_UNLESS_CPU();
  const Tensor x = transpose(Full({1, 3, 30'000, 256}, 0, DataType::UINT8), {0, 2, 3, 1});
  EXPECT_TRUE(ScratchIsWithinLimit({x}, [&] {
    return interpolate(x, {.size = {29'000, 8},
                           .mode = kBilinear,
                           .data_format = DataLayout::NHWC,
                           .convention = kPillow});
  }));
}

TEST(InterpolateBytes, ReportsScratchThatItCannotHave) {
  const Tensor x = Full({1, 1, 64, 64}, 0, DataType::UINT8);
  LimitedMemory limit(1100);  // The result takes 1024.
  EXPECT_ERROR(kResourceExhausted, "interpolate",
               interpolate(x, {.size = {32, 32}, .mode = kLanczos, .convention = kPillow}));
}

TEST(InterpolateBytes, RefusesAVastBroadcast) {
  const Tensor x = expand(Full({}, 1, DataType::UINT8), {1, 1, int64_t{1} << 40, 1});
  EXPECT_ERROR(kResourceExhausted, "at most 2^32 elements",
               interpolate(x, {.size = {7, 1}, .mode = kBilinear, .convention = kPillow}));
}

}  // namespace
}  // namespace pten::test
