// Tensors past 2^31 elements, where a 32-bit index wraps. Each test needs under 8 GB.
#include <algorithm>
#include <cstdint>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

constexpr int64_t kLong = (1LL << 31) + 12'345;

// A matrix of just over 2^31 elements.
constexpr int64_t kRows = 46'349;
constexpr int64_t kCols = 46'351;

// It depends on the high bits of `i` too, so an index that wraps finds another value.
uint8_t Pattern(int64_t i) {
  return static_cast<uint8_t>(static_cast<uint64_t>(i) * 0x9e3779b97f4a7c15 >> 56);
}

Tensor Patterned(const DDim& shape) {
  const Tensor x = empty(shape, UINT8);
  auto* data = x.data<uint8_t>();
  for (int64_t i = 0, count = x.numel(); i < count; ++i) data[i] = Pattern(i);
  return OnTestPlace(x);
}

// Element `i` of `tensor`, read as the integer `T`, must be `expected(i)`.
template <class T, class Expected>
testing::AssertionResult HoldsEach(const Tensor& tensor, const DDim& shape, Expected expected) {
  if (tensor.dims() != shape)
    return testing::AssertionFailure() << "the shape is " << tensor.dims();
  const Tensor on_host = OnHost(tensor);
  const auto* data = static_cast<const T*>(on_host.data());
  for (int64_t i = 0, count = tensor.numel(); i < count; ++i) {
    const auto value = static_cast<T>(expected(i));
    if (data[i] != value) {
      return testing::AssertionFailure() << "element " << Unravel(i, shape) << " is " << +data[i]
                                         << ", but should be " << +value;
    }
  }
  return testing::AssertionSuccess();
}

// Fresh poisoned memory, so that an element that is never written cannot be right by chance.
class LargeTensor : public testing::Test {
  GuardedAllocator allocator_;
  CPUScope scope_{{.allocator = &allocator_}};
};

TEST_F(LargeTensor, InterpolatesABatch) {
  constexpr int64_t kBatch = 33;
  constexpr int64_t kImage = int64_t{512} * 512 * 64;
  const Array numbers = Arange(FLOAT16, {kBatch + 1});
  const auto* number = reinterpret_cast<const uint16_t*>(numbers.at(1));
  const Tensor x = empty({kBatch, 512, 512, 64}, FLOAT16);
  for (int64_t n = 0; n < kBatch; ++n)
    std::fill_n(static_cast<uint16_t*>(x.data()) + n * kImage, kImage, number[n]);

  const Tensor y =
      interpolate(OnTestPlace(x), {.scale_factor = {2}, .data_format = DataLayout::NHWC});
  EXPECT_TRUE(HoldsEach<uint16_t>(y, {kBatch, 1024, 1024, 64},
                                  [&](int64_t i) { return number[i / (4 * kImage)]; }));
}

TEST_F(LargeTensor, InterpolatesOneLongAxisExactly) {
  constexpr int64_t kLonger = kLong + 100'000'007;
  const Tensor y =
      interpolate(Patterned({1, 1, kLong}), {.size = {kLonger}, .convention = Convention::kExact});
  EXPECT_TRUE(HoldsEach<uint8_t>(y, {1, 1, kLonger},
                                 [](int64_t j) { return Pattern(j * kLong / kLonger); }));
}

TEST_F(LargeTensor, InterpolatesDownFromOffsetsPast2To32) {
  constexpr int64_t kLength = 2 * kLong + 1'000'000'000;
  const Tensor x = Patterned({kLength});
  for (const DDim& shape : {DDim{1, 1, 1, kLength}, DDim{1, 1, kLength, 1}}) {
    const DDim size = shape[2] == 1 ? DDim{1, 1001} : DDim{1001, 1};
    const Tensor y =
        interpolate(reshape(x, shape), {.size = size, .convention = Convention::kExact});
    EXPECT_TRUE(HoldsEach<uint8_t>(y, {1, 1, size[0], size[1]},
                                   [](int64_t j) { return Pattern(j * kLength / 1001); }));
  }
}

TEST_F(LargeTensor, UpsamplesOnePlane) {
  constexpr int64_t kSide = 23'175;
  const Tensor y = upsampling({Patterned({1, 1, kSide, kSide})}, {2});
  EXPECT_TRUE(HoldsEach<uint8_t>(y, {1, 1, 2 * kSide, 2 * kSide}, [](int64_t i) {
    return Pattern(i / (4 * kSide) * kSide + i % (2 * kSide) / 2);
  }));
}

TEST_F(LargeTensor, Adds) {
  const Tensor x = Patterned({kRows, kCols});
  EXPECT_TRUE(HoldsEach<uint8_t>(add(x, x), x.dims(), [](int64_t i) { return 2 * Pattern(i); }));
  EXPECT_TRUE(HoldsEach<uint8_t>(add(x, Patterned({kCols})), x.dims(),
                                 [](int64_t i) { return Pattern(i) + Pattern(i % kCols); }));
}

TEST_F(LargeTensor, Casts) {
  EXPECT_TRUE(HoldsEach<int16_t>(cast(Patterned({kLong}), INT16), {kLong},
                                 [](int64_t i) { return Pattern(i); }));
}

TEST_F(LargeTensor, PacksViews) {
  const Tensor x = Patterned({kRows, kCols});
  EXPECT_TRUE(HoldsEach<uint8_t>(contiguous(transpose(x, {1, 0})), {kCols, kRows},
                                 [](int64_t i) { return Pattern(i % kRows * kCols + i / kRows); }));
  const Tensor flat = reshape(x, {-1});
  const int64_t last = kRows * kCols - 1;
  EXPECT_TRUE(HoldsEach<uint8_t>(contiguous(strided_slice(flat, {0}, {-1}, {INT64_MIN}, {-1})),
                                 flat.dims(), [&](int64_t i) { return Pattern(last - i); }));
  EXPECT_EQ(slice(flat, {0}, {-1}, {0}, {0}).data<uint8_t>(), x.data<uint8_t>() + last);
}

TEST_F(LargeTensor, Fills) {
  EXPECT_TRUE(
      HoldsEach<int16_t>(Full({kLong}, 1234, INT16), {kLong}, [](int64_t) { return 1234; }));
}

}  // namespace
}  // namespace pten::test
