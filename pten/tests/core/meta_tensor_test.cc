#include "pten/core/meta_tensor.h"

#include "pten/tests/support/errors.h"

namespace pten {
namespace {

MetaTensor FloatView(const DDim& dims, const DDim& strides, int64_t offset = 0) {
  MetaTensor meta(DataType::FLOAT32, {}, DataLayout::NHWC);
  meta.set_dims(dims, strides);
  meta.set_offset(offset);
  return meta;
}

TEST(MetaTensor, IsRowMajorUnlessGivenStrides) {
  const MetaTensor meta(DataType::INT8, {2, 3, 4});
  EXPECT_EQ(meta.strides(), DDim({12, 4, 1}));
  EXPECT_EQ(meta.numel(), 24);
  EXPECT_EQ(meta.layout(), DataLayout::NCHW);
  EXPECT_EQ(ToString(meta), "int8[2, 3, 4]");
}

TEST(MetaTensor, TellsNoShapeFromZeroDimensionsAndZeroElements) {
  EXPECT_FALSE(MetaTensor().has_dims());
  EXPECT_TRUE(MetaTensor(DataType::BOOL, {}).has_dims());
  EXPECT_TRUE(MetaTensor(DataType::BOOL, {0}).has_dims());
  EXPECT_EQ(MetaTensor(DataType::BOOL, {kUnknownDim, 2}).numel(), kUnknownDim);
}

TEST(MetaTensor, IgnoresStridesThatAreNeverTaken) {
  EXPECT_TRUE(FloatView({2, 1, 3}, {3, 99, 1}).is_contiguous());
  EXPECT_TRUE(FloatView({0, 3}, {7, -2}).is_contiguous());
  EXPECT_FALSE(FloatView({2, 3}, {1, 2}).is_contiguous());
  EXPECT_FALSE(FloatView({2, 3}, {4, 1}).is_contiguous());
  EXPECT_FALSE(FloatView({2, 3}, {0, 1}).is_contiguous());
}

TEST(MetaTensor, SharesAllButStridesAndOffset) {
  MetaTensor meta;
  meta.share_meta(FloatView({2, 3}, {1, 2}, 5));
  EXPECT_EQ(ToString(meta), "float32[2, 3]");
  EXPECT_EQ(meta.layout(), DataLayout::NHWC);
  EXPECT_EQ(meta.strides(), DDim({3, 1}));
  EXPECT_EQ(meta.offset(), 0);
}

TEST(MetaTensor, IsUnchangedByARefusedShape) {
  MetaTensor meta(DataType::INT8, {2});
  EXPECT_ERROR(kInvalidArgument, "too large", meta.set_dims({INT64_MAX, 2}));
  EXPECT_ERROR(kInvalidArgument, "one entry for each axis", meta.set_dims({2, 3}, {1}));
  EXPECT_EQ(meta.dims(), DDim({2}));
  EXPECT_EQ(meta.numel(), 2);
}

TEST(MetaTensor, SpansFromItsLowestByteToItsHighest) {
  const ByteRange span = SpanOf(FloatView({2, 3}, {-10, 2}, 11));
  EXPECT_EQ(span.begin, 4 * 1);
  EXPECT_EQ(span.end, 4 * 16);
  EXPECT_EQ(SpanOf(FloatView({0}, {1}, 11)).end, 0);
  EXPECT_ERROR(kResourceExhausted, "2^63 bytes", SpanOf(FloatView({2}, {INT64_MAX / 2})));
}

}  // namespace
}  // namespace pten
