#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "pten/infermeta/detection.h"
#include "pten/tests/kernels/roi_align_calls.h"
#include "pten/tests/support/scratch_limit.h"

namespace pten::test::roi {
namespace {

using enum Form;

// The share that each pixel of a mask has in pixel `at` of the image. The ends of the box are
// worked out in the type of the data.
template <class T>
std::vector<double> SharesAt(int64_t at, T low, T high, int64_t size, int padding) {
  const auto padded = static_cast<double>(size + 2 * int64_t{padding});
  const T reach = (high - low) / 2 * static_cast<T>(padded / static_cast<double>(size));
  const double first = std::trunc((high + low) / 2 - reach);
  const double last = std::trunc((high + low) / 2 + reach);
  const auto pixel = static_cast<double>(at);
  if (pixel < first || pixel > last) return {};
  const double position = (pixel - first + 0.5) * padded / (last - first + 1) - 0.5;
  std::vector<double> shares(size);
  for (int i = 0; i < size; ++i) {
    shares[i] = std::max(1 - std::abs(std::clamp(position, 0.0, padded - 1) - padding - i), 0.0);
  }
  return shares;
}

template <class T>
Array Pasted(const Array& masks, const Array& boxes, const DDim& image, int padding) {
  const DDim& s = masks.shape;
  Array out(masks.dtype, {s[0], image[0], image[1]});
  for (int64_t i = 0; i < out.size(); ++i) {
    const DDim at = Unravel(i, out.shape);
    const auto corner = [&](int k) { return static_cast<T>(boxes.get(4 * at[0] + k).real()); };
    const std::vector<double> rows = SharesAt(at[1], corner(1), corner(3), s[1], padding);
    const std::vector<double> cols = SharesAt(at[2], corner(0), corner(2), s[2], padding);
    Real sum = 0;
    for (int64_t h = 0; h < std::ssize(rows); ++h) {
      for (int64_t w = 0; w < std::ssize(cols) && rows[h] > 0; ++w) {
        if (cols[w] > 0) sum += rows[h] * cols[w] * masks.get(Ravel({at[0], h, w}, s)).real();
      }
    }
    out.set(i, sum);
  }
  return out;
}

testing::AssertionResult Pastes(const Array& masks, const Array& boxes, const DDim& image,
                                const std::vector<Form>& forms, int padding = 1) {
  const auto pasted = masks.dtype == FLOAT64 ? Pasted<double> : Pasted<float>;
  return MatchesReference(
      {.call = [&](const Tensors& in,
                   Tensor* out) { return paste_masks(in[0], in[1], image, {}, padding, out); },
       .reference = [&](const Arrays& in) { return pasted(in[0], in[1], image, padding); },
       .match = Match::kClose},
      {masks, boxes}, forms);
}

// Inside, across each edge, smaller than a mask, and a point.
Array SomeBoxes(DataType dtype = FLOAT32) {
  return Boxes({4.3, 2.6, 71, 8.2, -9.5, -3, 20, 5, 50, 6, 99, 30, 7, 3, 8.5, 4, 5, 5, 5, 5},
               dtype);
}

TEST(PasteMasks, TakesAnyStrides) {
  EXPECT_TRUE(Pastes(RandomValues(FLOAT32, {5, 4, 6}), SomeBoxes(), {11, 77}, AllForms()));
}

TEST(PasteMasks, TakesEachDtypeAndPadding) {
  for (int padding = 0; const DataType dtype : kFloatDtypes) {
    const Array masks = RandomValues(dtype, {5, 7, 7});
    EXPECT_TRUE(Pastes(masks, SomeBoxes(dtype), {11, 77}, {kContiguous}, padding++));
  }
  EXPECT_TRUE(Pastes(RandomValues(FLOAT16, {5, 1, 1}), SomeBoxes(), {11, 77}, {kContiguous}));
  EXPECT_TRUE(Pastes(Array(FLOAT32, {0, 3, 3}), Boxes({}), {4, 5}, {kContiguous}));
}

TEST(PasteMasks, PaintsBoxesOfManyTiles) {
  const Array masks = RandomValues(FLOAT32, {2, 5, 5});
  EXPECT_TRUE(Pastes(masks, Boxes({9, 5, 150, 140, -40, 70, 90, 99}), {150, 171}, {kContiguous}));
  if (TestsGpu()) return;
  EXPECT_TRUE(Pastes(masks, Boxes({9, -1, 40000, 2, 5, 0, 9, 1}), {2, 35000}, {kContiguous}));
}

TEST(PasteMasks, ThresholdsWhatItWouldGive) {
  for (const DataType dtype : {FLOAT32, FLOAT64}) {
    for (const double threshold : {20.0, 0.0, -20.0}) {
      const auto call = [&](const Tensors& in, Tensor* out) {
        return paste_masks(in[0], in[1], {11, 77}, threshold, 1, out);
      };
      const auto reference = [&](const Arrays& in) {
        const Array values = Read(paste_masks(TensorOf(in[0]), TensorOf(in[1]), {11, 77}));
        Array out(BOOL, {5, 1, 11, 77});
        for (int64_t i = 0; i < out.size(); ++i) out.set(i, values.get(i).real() > threshold);
        return out;
      };
      EXPECT_TRUE(MatchesReference(
          {call, reference}, {RandomValues(dtype, {5, 1, 6, 6}), SomeBoxes(dtype)}, {kContiguous}));
    }
  }
}

TEST(PasteMasks, LeavesOutBoxesThatCoverNothing) {
  for (const Array& box :
       {Boxes({20, 1, 30, 3}), Boxes({1, -30, 3, -20}), Boxes({6, 1, 2, 3}), Boxes({1, 1, kNaN, 3}),
        Boxes({-kInfinity, 1, kInfinity, 3}), Boxes({-3e38, -3e38, 3e38, 3e38})}) {
    EXPECT_TRUE(Holds(paste_masks(Full({1, 2, 2}, 1), TensorOf(box), 8), Filled({1, 8, 8}, 0)));
  }
}

TEST(PasteMasks, SamplesOnlyTheVisiblePartOfAHugeBox) {
  const Tensor box = TensorOf(Boxes({-1e15, -1e15, 1e15, 1e15}));
  EXPECT_TRUE(Holds(paste_masks(Full({1, 4, 4}, 3), box, 8), Filled({1, 8, 8}, 3), Match::kClose));
}

// The batch is large enough to bypass the cache.
TEST(PasteMasks, GivesABatchWhatItGivesEachMask) {
  SKIP_UNLESS_CPU();
  const Tensor masks = TensorOf(RandomValues(FLOAT32, {5, 6, 6}));
  const Tensor boxes = TensorOf(SomeBoxes());
  const Tensor batch = paste_masks(masks, boxes, {1201, 1100});
  for (const int i : {0, 4}) {
    const auto one = [&](const Tensor& x) { return slice(x, {0}, {i}, {i + 1}); };
    EXPECT_TRUE(Holds(one(batch), Read(paste_masks(one(masks), one(boxes), {1201, 1100}))));
  }
  EXPECT_TRUE(ScratchIsWithinLimit({masks, boxes}, [&] {
    return paste_masks(masks, boxes, {1, 4'000'000}, 0.5);
  }));
}

TEST(PasteMasks, InfersWithUnknownSizes) {
  MetaTensor out;
  PasteMasksInferMeta({FLOAT16, {-1, -1, -1, 28}}, {FLOAT32, {7, -1}},
                      WithUnknown(IntArray{4, 5}, 0), 0.5, 1, &out);
  EXPECT_EQ(out.dims(), (DDim{7, 1, -1, 5}));
  EXPECT_EQ(out.dtype(), BOOL);
}

TEST(PasteMasks, RefusesBadArguments) {
  const Tensor masks = Full({2, 3, 3}, 0);
  const Tensor boxes = Full({2, 4}, 0);
  EXPECT_ERROR(kInvalidArgument, "paste_masks: masks must be [R, h, w] or",
               paste_masks(Full({2, 2, 3, 3}, 0), boxes, 8));
  EXPECT_ERROR(kInvalidArgument, "rows and columns", paste_masks(Full({2, 0, 3}, 0), boxes, 8));
  EXPECT_ERROR(kInvalidArgument, "a row for each of masks", paste_masks(masks, Full({3, 4}, 0), 8));
  EXPECT_ERROR(kInvalidArgument, "masks must be floats, but is bool",
               paste_masks(cast(masks, BOOL), boxes, 8));
  EXPECT_ERROR(kInvalidArgument, "float32 like masks", paste_masks(masks, cast(boxes, INT64), 8));
  EXPECT_ERROR(kInvalidArgument, "image_size [0] must be positive", paste_masks(masks, boxes, 0));
  EXPECT_ERROR(kInvalidArgument, "padding must be in", paste_masks(masks, boxes, 8, 0.5, -1));
}

}  // namespace
}  // namespace pten::test::roi
