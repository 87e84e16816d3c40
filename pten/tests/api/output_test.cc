// The `out` argument: writing a result into a tensor that the caller owns.
#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "pten/api/all.h"
#include "pten/tests/support/counting.h"
#include "pten/tests/support/errors.h"

namespace pten {
namespace {

using test::Counting;
using testing::ElementsAre;

Tensor Column(const Tensor& x, int64_t i) { return slice(x, {1}, {i}, {i + 1}, {1}); }

TEST(Output, ReceivesTheResultInItsOwnMemory) {
  int values[2] = {};
  Tensor out = from_blob(values, {2}, DataType::INT32);
  EXPECT_EQ(add(to_tensor({1, 2}), to_tensor({10}), &out).impl(), out.impl());
  EXPECT_THAT(values, ElementsAre(11, 12));
  cast(to_tensor({3.5, 4.5}), DataType::INT32, &out);
  EXPECT_THAT(values, ElementsAre(3, 4));
  full({2}, 7, DataType::INT32, CPUPlace(), &out);
  EXPECT_THAT(values, ElementsAre(7, 7));
}

TEST(Output, IfUndefinedBecomesTheResult) {
  Tensor out;
  assign(Counting({2}), &out);
  EXPECT_THAT(out.to_vector<float>(), ElementsAre(0, 1));
}

TEST(Output, MayBeStridedEvenIfTheKernelNeedsItContiguous) {
  const Tensor canvas = full({1, 1, 8}, 9);
  Tensor backwards = strided_slice(canvas, {2}, {-1}, {INT64_MIN}, {-2});
  interpolate(Counting({1, 1, 2}), {.scale_factor = {2}}, &backwards);
  EXPECT_THAT(canvas.to_vector<float>(), ElementsAre(9, 1, 9, 1, 9, 0, 9, 0));
}

TEST(Output, KeepsItsOwnLayout) {
  Tensor out = empty({1, 4, 1});
  interpolate(Counting({1, 2, 1}), {.size = {4}, .data_format = DataLayout::NWC}, &out);
  EXPECT_EQ(out.layout(), DataLayout::NCHW);
  out = out.with_layout(DataLayout::NHWC);
  out.copy_(Counting({1, 4, 1}), /*blocking=*/true);
  EXPECT_EQ(out.layout(), DataLayout::NHWC);
}

TEST(Output, MayBeAnInput) {
  Tensor x = Counting({3});
  add(x, x, &x);
  EXPECT_THAT(x.to_vector<float>(), ElementsAre(0, 2, 4));

  Tensor row = reshape(x, {1, 3});
  add(full({1, 1}, 1), x, &row);
  Tensor integers = from_blob(x.data(), {3}, DataType::INT32);
  cast(x, DataType::INT32, &integers);
  EXPECT_THAT(integers.to_vector<int>(), ElementsAre(1, 3, 5));
}

TEST(Output, MayBeAnInputThatIsReadAfterTheFirstWrite) {
  Tensor x = Counting({1, 1, 2, 2});
  upsampling({full({1, 1, 1, 1}, 10), x}, {2}, InterpolateMode::kNearest, MultiInputMode::kSum, &x);
  EXPECT_THAT(x.to_vector<float>(), ElementsAre(10, 11, 12, 13));
}

TEST(Output, MayInterleaveWithItsInputs) {
  const Tensor x = Counting({2, 3});
  Tensor middle = Column(x, 1);
  add(Column(x, 0), Column(x, 2), &middle);
  EXPECT_THAT(x.to_vector<float>(), ElementsAre(0, 2, 2, 3, 8, 5));
}

TEST(Output, IsRefusedAndLeftUnchangedIfItDoesNotFit) {
  const Tensor x = Counting({2, 2});
  const auto add_into = [&](Tensor out) { add(x, x, &out); };
  float values[4] = {};
  EXPECT_ERROR(kInvalidArgument,
               "add: out must be float32[2, 2], like the result, but is float32[4]",
               add_into(from_blob(values, {4}, DataType::FLOAT32)));
  EXPECT_ERROR(kInvalidArgument, "but is int32[2, 2]",
               add_into(from_blob(values, {2, 2}, DataType::INT32)));
  EXPECT_ERROR(kPermissionDenied, "out is read-only",
               add_into(from_blob(std::as_const(values), {2, 2}, DataType::FLOAT32)));
  EXPECT_ERROR(kInvalidArgument, "must not be broadcast",
               add_into(from_blob(values, {2, 2}, DataType::FLOAT32, {.strides = {0, 1}})));
  EXPECT_ERROR(kInvalidArgument, "overlap itself",
               add_into(from_blob(values, {2, 2}, DataType::FLOAT32, {.strides = {1, 1}})));
  EXPECT_ERROR(kUnimplemented, "out is a SelectedRows", add_into(selected_rows({0, 1}, x, 2)));
  EXPECT_THAT(values, ElementsAre(0, 0, 0, 0));
}

TEST(Output, IsRefusedIfItPartlyOverlapsAnInput) {
  Tensor x = Counting({2, 2});
  EXPECT_ERROR(kInvalidArgument, "out partly overlaps x", assign(x.transpose({1, 0}), &x));
  EXPECT_ERROR(kInvalidArgument, "out partly overlaps y", add(x, x.slice(0, 1), &x));
  EXPECT_THAT(x.to_vector<float>(), ElementsAre(0, 1, 2, 3));
}

// Random 3-D views of one small buffer, borrowed separately so that only addresses relate them.
class OutputOverlap : public testing::Test {
 protected:
  int64_t Draw(int low, int high) {
    return low + static_cast<int64_t>(random() % (high - low + 1));
  }

  Tensor AnyView(const DDim& dims, DataType dtype) {
    const DDim strides = {Draw(-9, 9), Draw(-5, 5), Draw(-3, 3)};
    return from_blob(Middle(dtype), dims, dtype, {.strides = strides});
  }

  // Steps through a block whose axes are in any order, as slice and transpose would.
  Tensor WritableView(const DDim& dims, DataType dtype) {
    DDim strides = dims;
    int64_t reach = 0;
    const auto first_axis = static_cast<int>(Draw(0, 2));
    for (int i = 0; i < 3; ++i) {
      const int axis = (first_axis + i) % 3;
      const int64_t stride = reach + Draw(1, 3);
      reach += stride * (dims[axis] - 1);
      strides[axis] = Draw(0, 1) == 0 ? stride : -stride;
    }
    return from_blob(Middle(dtype), dims, dtype, {.strides = strides});
  }

  // The address of each element, in row-major order.
  static std::vector<const uint8_t*> Addresses(const Tensor& view) {
    const void* first = static_cast<const DenseTensor&>(*view.impl()).strided_data();
    std::vector addresses = {static_cast<const uint8_t*>(first)};
    for (int axis = 0; axis < 3; ++axis) {
      const int64_t step = view.strides()[axis] * ElementSize(view.dtype());
      for (const uint8_t* outer : std::exchange(addresses, {})) {
        for (int64_t i = 0; i < view.dims()[axis]; ++i) addresses.push_back(outer + i * step);
      }
    }
    return addresses;
  }

  static bool PartlyOverlap(const Tensor& a, const Tensor& b) {
    if (a.dtype() == b.dtype() && Addresses(a) == Addresses(b)) return false;
    for (const uint8_t* in_a : Addresses(a)) {
      for (const uint8_t* in_b : Addresses(b)) {
        if (in_a < in_b + SizeOf(b.dtype()) && in_b < in_a + SizeOf(a.dtype())) return true;
      }
    }
    return false;
  }

  void* Middle(DataType dtype) {
    return buffer.data() + buffer.size() / 2 + Draw(-4, 4) * ElementSize(dtype);
  }

  alignas(4) std::array<uint8_t, 1024> buffer = {};
  std::mt19937 random{1};
};

TEST_F(OutputOverlap, IsDecidedAsBruteForceDecidesIt) {
  constexpr DataType kDataTypes[] = {DataType::UINT8, DataType::UINT16, DataType::UINT32};
  constexpr int kTrials = 5000;
  int refused = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::iota(buffer.begin(), buffer.end(), uint8_t{0});
    const DDim dims = {Draw(1, 3), Draw(1, 3), Draw(1, 3)};
    const Tensor x = AnyView(dims, kDataTypes[Draw(0, 2)]);
    Tensor out = WritableView(dims, kDataTypes[Draw(0, 2)]);
    if (PartlyOverlap(x, out)) {
      EXPECT_ERROR(kInvalidArgument, "partly overlaps", cast(x, out.dtype(), &out)) << trial;
      ++refused;
    } else {
      const std::vector<uint32_t> expected = cast(x, out.dtype()).to_vector<uint32_t>();
      ASSERT_EQ(cast(x, out.dtype(), &out).to_vector<uint32_t>(), expected) << trial;
    }
  }
  EXPECT_GT(std::min(refused, kTrials - refused), kTrials / 5) << "one outcome is hardly tested";
}

}  // namespace
}  // namespace pten
