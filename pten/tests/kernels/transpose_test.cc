#include <algorithm>

#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

Array Transposed(const Array& x, const DDim& perm) {
  const int rank = perm.size();
  const auto permute = [&](const DDim& values) {
    DDim permuted;
    for (const int64_t axis : perm)
      permuted.push_back(values[static_cast<int>(axis + rank) % rank]);
    return permuted;
  };
  Array y(x.dtype, permute(x.shape));
  for (int64_t i = 0; i < x.size(); ++i) {
    std::copy(x.at(i), x.at(i + 1), y.at(Ravel(permute(Unravel(i, x.shape)), y.shape)));
  }
  return y;
}

void Check(const DDim& shape, const DDim& perm, DataType dtype) {
  const OpUnderTest op = {
      .call = [&](const Tensors& in, Tensor*) { return transpose(in[0], perm); },
      .reference = [&](const Arrays& in) { return Transposed(in[0], perm); },
      .result = Result::kView};
  EXPECT_TRUE(MatchesReference(op, {RandomBits(dtype, shape)})) << "perm " << perm;
}

TEST(Transpose, TakesEveryDtypeAndRank) {
  for (const DataType dtype : kAllDtypes) {
    Check({}, {}, dtype);
    Check({5}, {-1}, dtype);
    Check({3, 0, 2}, {1, 2, 0}, dtype);
    Check({2, 3, 4}, {-1, 0, -2}, dtype);
    Check({2, 1, 2, 3, 1, 2, 1, 2, 2}, {8, 3, 1, 0, 7, 2, 6, 5, 4}, dtype);
  }
}

TEST(Transpose, TakesEveryPermutation) {
  DDim perm = {0, 1, 2, 3};
  do {
    Check({2, 3, 4, 5}, perm, INT32);
  } while (std::next_permutation(perm.begin(), perm.end()));
}

TEST(Transpose, WritesThroughToX) {
  const Tensor x = TensorOf(Arange(INT32, {2, 3}));
  const Tensor y = transpose(x, {1, 0});
  EXPECT_TRUE(Holds(y, {3, 2}, {0, 3, 1, 4, 2, 5}));
  Tensor second = slice(y, {0, 1}, {0, 1}, {1, 2});
  assign(Full({1, 1}, 9, INT32), &second);
  EXPECT_TRUE(Holds(x, {2, 3}, {0, 1, 2, 9, 4, 5}));
}

TEST(Transpose, KeepsTheLayoutWhileTheChannelsStayLast) {
  uint8_t pixels[6] = {};
  const Tensor image = from_blob(pixels, {1, 2, 1, 3}, UINT8, {.layout = DataLayout::NHWC});
  EXPECT_EQ(transpose(image, {0, 2, 1, -1}).layout(), DataLayout::NHWC);
  EXPECT_EQ(transpose(image, {0, 3, 1, 2}).layout(), DataLayout::NCHW);
}

TEST(Transpose, InfersWithUnknownSizes) {
  MetaTensor out;
  const MetaTensor x(FLOAT32, {-1, 3, 4});
  TransposeInferMeta(x, {1, 2, 0}, &out);
  EXPECT_EQ(out.dims(), DDim({3, 4, -1}));
  EXPECT_ERROR(kInvalidArgument, "perm must be known",
               TransposeInferMeta(x, WithUnknown<int64_t>({1, 2, 0}, 2), &out));
}

TEST(Transpose, RefusesWhatIsNotAPermutation) {
  const Tensor x = Empty({2, 3});
  EXPECT_ERROR(kInvalidArgument, "transpose: perm [0] must have one entry for each axis",
               transpose(x, {0}));
  EXPECT_ERROR(kInvalidArgument, "transpose: perm [0, -2] names axis 0 twice",
               transpose(x, {0, -2}));
  EXPECT_ERROR(kOutOfRange, "transpose: axis 2 in perm [0, 2] is out of range",
               transpose(x, {0, 2}));
}

}  // namespace
}  // namespace pten::test
