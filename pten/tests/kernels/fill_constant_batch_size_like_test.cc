// The filling itself is that of full.
#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

constexpr const char* kName = "fill_constant_batch_size_like";

TEST(FillConstantBatchSizeLike, TakesOneSizeFromTheInput) {
  const struct {
    DDim input, shape;
    int from, to;
    DDim result;
  } cases[] = {{{3, 2}, {-1, 35}, 0, 0, {3, 35}},
               {{3, 2}, {7, 4, 5}, 1, 2, {7, 4, 2}},
               {{0, 2}, {7, 4}, 0, 1, {7, 0}},
               {{0, 2}, {7, 4}, 1, 0, {2, 4}}};
  for (const auto& c : cases) {
    for (const DataType dtype : kAllDtypes) {
      const OpUnderTest op = {
          .call =
              [&](const Tensors& in, Tensor* out) {
                return fill_constant_batch_size_like(in[0], c.shape, dtype, 101, c.from, c.to, out);
              },
          .reference =
              [&](const Arrays&) { return BroadcastTo(FromValues(dtype, {101}), c.result); }};
      EXPECT_TRUE(MatchesReference(op, {RandomBits(FLOAT16, c.input)}));
    }
  }
}

TEST(FillConstantBatchSizeLike, NeitherCopiesNorConvertsTheInput) {
  const Tensor huge = expand(Full({}, 0), {2, 1LL << 60});
  EXPECT_TRUE(Holds(fill_constant_batch_size_like(huge, {-1}, INT64, 5), {2}, {5, 5}));
}

TEST(FillConstantBatchSizeLike, DoesNotPassTheValueThroughAFloat) {
  const Tensor input = Empty({3, 2});
  constexpr int64_t kValue = (1LL << 53) + 1;
  const Array expected = BroadcastTo(FromValues(INT64, {kValue}), {3, 4});
  EXPECT_TRUE(Holds(fill_constant_batch_size_like(input, {-1, 4}, INT64, kValue), expected));

  Attributes attributes = {{"shape", {-1, 4}}, {"dtype", 3}, {"value", kValue}};
  EXPECT_TRUE(Holds(run_op(kName, {{"Input", input}}, attributes)["Out"], expected));
  attributes.insert_or_assign("value", 0.0F);
  attributes.emplace("str_value", "9007199254740993");
  EXPECT_TRUE(Holds(run_op(kName, {{"Input", input}}, attributes)["Out"], expected));
}

TEST(FillConstantBatchSizeLike, ByNameGivesFloat32ZerosByDefault) {
  const Attributes attributes = {{"shape", {1, -1}}, {"output_dim_idx", 1}, {"force_cpu", true}};
  EXPECT_TRUE(Holds(run_op(kName, {{"Input", Empty({3}, INT32)}}, attributes)["Out"],
                    Array(FLOAT32, {1, 3})));
  EXPECT_EQ(ToString(infer_op(kName, {{"Input", MetaTensor(INT32, {-1, 2})}}, attributes)["Out"]),
            "float32[1, -1]");
}

TEST(FillConstantBatchSizeLike, RefusesBadArguments) {
  const auto fill = [](const IntArray& shape, int from, int to, int value = 0) {
    return fill_constant_batch_size_like(Empty({3, 2}), shape, UINT8, value, from, to);
  };
  EXPECT_ERROR(kOutOfRange, "input_dim_idx 2 is out of range for input of shape [3, 2]",
               fill({1}, 2, 0));
  EXPECT_ERROR(kOutOfRange, "input_dim_idx -1 is out of range", fill({1}, -1, 0));
  EXPECT_ERROR(kOutOfRange, "output_dim_idx -1 is out of range for shape [1]", fill({1}, 0, -1));
  EXPECT_ERROR(kOutOfRange, "output_dim_idx 0 is out of range for shape []", fill({}, 0, 0));
  EXPECT_ERROR(kInvalidArgument, "has the negative size -1", fill({1, -1}, 0, 0));
  EXPECT_ERROR(kInvalidArgument, "value 256 does not fit in uint8", fill({1}, 0, 0, 256));
  EXPECT_ERROR(kInvalidArgument, "is too large", fill({1, 1LL << 62}, 0, 0));
  EXPECT_ERROR(kResourceExhausted, "cannot allocate", fill({1, 1LL << 58}, 0, 0));
}

}  // namespace
}  // namespace pten::test
