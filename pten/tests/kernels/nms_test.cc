// nms and multiclass_nms.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "pten/tests/kernels/random_boxes.h"
#include "pten/tests/support/harness.h"
#include "pten/tests/support/scratch_limit.h"

namespace pten::test {
namespace {

using enum DataType;
using testing::ElementsAre;
using testing::IsEmpty;

using Indices = std::vector<int64_t>;

const std::vector<Form> kOneForm = {Form::kContiguous};

// Multiples of `step` below `levels` of them, so that many are equal.
Array RandomLevels(DataType dtype, const DDim& shape, uint64_t levels, Real step = 1) {
  std::mt19937_64 random(levels);
  Array values(dtype, shape);
  for (int64_t i = 0; i < values.size(); ++i)
    values.set(i, static_cast<Real>(random() % levels) * step);
  return values;
}

// The boxes are whole numbers, so only the division rounds, and it does so in their compute type.
Real Overlap(const std::array<double, 4>& a, const std::array<double, 4>& b, double pad,
             DataType dtype) {
  double common = 1;
  for (const int k : {0, 1}) {
    const double side = std::min(a[k + 2], b[k + 2]) - std::max(a[k], b[k]);
    if (side < 0) return 0;
    common *= side + pad;
  }
  const auto area = [&](const auto& box) {
    return (box[2] - box[0] + pad) * (box[3] - box[1] + pad);
  };
  const double iou = common / (area(a) + area(b) - common);
  return dtype == FLOAT64 ? iou : static_cast<float>(iou);
}

struct NmsCase {
  double threshold = 0.3;
  std::optional<IntArray> categories = std::nullopt;
  std::optional<int64_t> top_k = std::nullopt;
};

// `in` is the boxes, and perhaps the scores and then the categories.
Array PlainNms(const Arrays& in, const NmsCase& test) {
  Indices order(in[0].shape[0]);
  std::iota(order.begin(), order.end(), 0);
  if (in.size() > 1)
    std::ranges::sort(order, {}, [&](int64_t i) { return std::pair(-in[1].get(i).real(), i); });
  std::map<int64_t, std::vector<std::array<double, 4>>> kept;
  std::vector<Number> result;
  for (const int64_t i : order) {
    const auto category = static_cast<int64_t>(in.size() > 2 ? in[2].get(i).real() : 0);
    if (test.categories && std::ranges::count(*test.categories, category) == 0) continue;
    const auto box = BoxAt<double>(in[0], i);
    const auto suppresses = [&](const auto& other) {
      return Overlap(box, other, 0, in[0].dtype) > test.threshold;
    };
    if (std::ranges::any_of(kept[category], suppresses)) continue;
    kept[category].push_back(box);
    if (!test.top_k || std::ssize(result) < *test.top_k) result.emplace_back(i);
  }
  return FromValues(INT64, result);
}

testing::AssertionResult Suppresses(const Arrays& inputs, const NmsCase& test,
                                    const std::vector<Form>& forms = kOneForm) {
  const auto call = [&](const Tensors& in, Tensor* /*out*/) {
    const auto optional = [&](size_t k) {
      return k < in.size() ? std::optional(in[k]) : std::nullopt;
    };
    return nms(in[0], test.threshold, optional(1), optional(2), test.categories, test.top_k);
  };
  const auto reference = [&](const Arrays& in) { return PlainNms(in, test); };
  return MatchesReference(
      {.call = call, .reference = reference, .result = Result::kViewOrCopy, .waits = true}, inputs,
      forms);
}

Arrays Scene(DataType dtype, int64_t count, uint64_t categories, uint64_t field = 12) {
  Arrays scene = {RandomBoxes(dtype, {count, 4}, 0, field),
                  RandomLevels(dtype, {count}, 20, 0.125)};
  if (categories > 0) scene.push_back(RandomLevels(INT32, {count}, categories, -3));
  return scene;
}

TEST(Nms, TakesEachDtypeAndStride) {
  EXPECT_TRUE(Suppresses(Scene(FLOAT32, 12, 2, 4), {}, AllForms()));
  for (const DataType dtype : {FLOAT16, BFLOAT16, FLOAT32, FLOAT64}) {
    EXPECT_TRUE(Suppresses(Scene(dtype, 90, 0), {}));
  }
}

TEST(Nms, TakesEachOption) {
  EXPECT_TRUE(Suppresses({RandomBoxes(FLOAT32, {70, 4})}, {.threshold = 0.25}));
  for (const NmsCase& test : std::vector<NmsCase>{{.threshold = 0},
                                                  {.threshold = 1},
                                                  {.threshold = -1},
                                                  {.top_k = 0},
                                                  {.top_k = 7},
                                                  {.top_k = INT64_MAX},
                                                  {.categories = IntArray{-6, 5, 0, 0}},
                                                  {.categories = IntArray()}}) {
    EXPECT_TRUE(Suppresses(Scene(FLOAT32, 70, 3), test));
  }
  for (const int64_t count : {0, 1}) EXPECT_TRUE(Suppresses(Scene(FLOAT32, count, 3), {}));
}

TEST(Nms, CarriesKeptBoxesThroughLongQueues) {
  EXPECT_TRUE(Suppresses(Scene(FLOAT32, 1100, 0, 60), {}));
  EXPECT_TRUE(Suppresses(Scene(FLOAT64, 1040, 2, 30), {.top_k = 200}));
  if (IsEmulated()) return;  // What follows is for the CPU's threads.
  EXPECT_TRUE(Suppresses(Scene(FLOAT32, 4200, 0, 100), {}));
  EXPECT_TRUE(Suppresses(Scene(FLOAT32, 3000, 40), {}));
}

TEST(Nms, DropsOnlyAboveTheThreshold) {
  const Tensor half = ToTensor<float>({0, 0, 2, 1, /**/ 0, 0, 1, 1}, {2, 4});
  EXPECT_THAT(nms(half, 0.5).to_vector<int64_t>(), ElementsAre(0, 1));
  EXPECT_THAT(nms(half, 0.4999999999).to_vector<int64_t>(), ElementsAre(0));
  // In float32, 3 / 10 is above 0.3, but not above the float32 threshold of a Paddle program.
  const Tensor tenths = ToTensor<float>({0, 0, 10, 1, /**/ 0, 0, 3, 1}, {2, 4});
  EXPECT_THAT(nms(tenths, 0.3).to_vector<int64_t>(), ElementsAre(0));
  EXPECT_TRUE(Holds(run_op("nms", {{"Boxes", tenths}}, {{"iou_threshold", 0.3}})["KeepBoxesIdxs"],
                    {2}, {0, 1}));
}

TEST(Nms, KeepsBoxesWithoutAreaAndRanksNaNFirst) {
  const Tensor boxes =
      ToTensor<float>({1, 1, 1, 1, /**/ 1,   1, 1,      1, /**/ NAN, 0, 3,      3, /**/ 3, 3,
                       0, 0, 0, 0, INFINITY, 3, /**/ 0, 0, 3,        3, /**/ 0, 0, 3,      3},
                      {7, 4});
  const Tensor scores = ToTensor<float>({-0.0F, 0, INFINITY, 1, 2, 3, NAN});
  EXPECT_THAT(nms(boxes, 0, scores).to_vector<int64_t>(), ElementsAre(6, 2, 4, 3, 0, 1));
}

TEST(Nms, NeedsLittleMemory) {
  SKIP_UNLESS_CPU();
  const Arrays scene = Scene(FLOAT32, 100'000, 0, 30);
  const Tensors in = {TensorOf(scene[0]), TensorOf(scene[1])};
  EXPECT_TRUE(ScratchIsWithinLimit(in, [&] { return nms(in[0], 0.5, in[1]); }));
}

TEST(Nms, RefusesArgumentsThatDoNotFit) {
  const Tensor boxes = Full({3, 4}, 0);
  const Tensor scores = Full({3}, 0);
  EXPECT_ERROR(kInvalidArgument, "nms: boxes must be [N, 4], but has shape [3]", nms(scores));
  EXPECT_ERROR(kInvalidArgument, "scores must have one entry for each of the boxes [3, 4]",
               nms(boxes, 0.5, Empty({2})));
  EXPECT_ERROR(kInvalidArgument, "category_idxs must have an integer dtype",
               nms(boxes, 0.5, scores, scores));
  EXPECT_ERROR(kInvalidArgument, "needs category_idxs", nms(boxes, 0.5, scores, {}, IntArray{1}));
  EXPECT_ERROR(kInvalidArgument, "top_k must not be negative", nms(boxes, 0.5, scores, {}, {}, -1));
  EXPECT_ERROR(kInvalidArgument, "iou_threshold must be a number", nms(boxes, NAN));
  EXPECT_EQ(ToString(infer_op("nms", {{"Boxes", MetaTensor(FLOAT32, {-1, 4})}})["KeepBoxesIdxs"]),
            "int64[-1]");
}

struct Found {
  std::tuple<Real, int64_t, int64_t> rank() const { return {-score, label, box}; }

  Real score;
  int64_t label, box;
};

// Of one class.
std::vector<Found> Survivors(const Array& boxes, std::vector<Found> candidates,
                             const MulticlassNmsOptions& options) {
  std::erase_if(candidates,
                [&](const Found& one) { return !(one.score > options.score_threshold); });
  std::ranges::sort(candidates, {}, &Found::rank);
  if (options.nms_top_k >= 0)
    candidates.resize(std::min(options.nms_top_k, std::ssize(candidates)));
  std::vector<Found> kept;
  double threshold = options.nms_threshold;
  for (const Found& one : candidates) {
    const auto allows = [&](const Found& other) {
      return Overlap(BoxAt<double>(boxes, one.box), BoxAt<double>(boxes, other.box),
                     options.normalized ? 0 : 1, boxes.dtype) <= threshold;
    };
    if (!std::ranges::all_of(kept, allows)) continue;
    kept.push_back(one);
    if (threshold > 0.5) threshold *= options.nms_eta;
  }
  return kept;
}

// The three results end to end, as float64. `sizes` has the boxes of each image.
Array PlainMulticlassNms(const Arrays& in, const Indices& sizes,
                         const MulticlassNmsOptions& options) {
  const bool shares_boxes = in[1].shape.size() == 3;
  const int64_t classes = in[1].shape[1];
  std::vector<Number> rows;
  std::vector<Number> indices;
  std::vector<Number> counts;
  for (int64_t first = 0; const int64_t size : sizes) {
    std::vector<Found> all;
    for (int64_t label = 0; label < classes; ++label) {
      std::vector<Found> candidates;
      for (int64_t i = 0; i < size && label != options.background_label; ++i) {
        const int64_t box = shares_boxes ? first + i : (first + i) * classes + label;
        candidates.push_back(
            {in[1].get(shares_boxes ? first * classes + label * size + i : box).real(), label,
             box});
      }
      std::ranges::copy(Survivors(in[0], candidates, options), std::back_inserter(all));
    }
    std::ranges::sort(all, {}, &Found::rank);
    if (options.keep_top_k >= 0) all.resize(std::min(options.keep_top_k, std::ssize(all)));
    std::ranges::sort(all, {}, [&](const Found& one) {
      return std::tuple(one.label, shares_boxes ? -one.score : 0, one.box);
    });
    for (const auto& [score, label, box] : all) {
      rows.insert(rows.end(), {static_cast<Real>(label), score});
      std::ranges::copy(BoxAt(in[0], box), std::back_inserter(rows));
      indices.emplace_back(box);
    }
    counts.emplace_back(all.size());
    first += size;
  }
  return Concatenate(
      {FromValues(FLOAT64, rows), FromValues(FLOAT64, indices), FromValues(FLOAT64, counts)}, 0);
}

// `shape` is that of the scores. `rois_num` goes with two axes.
testing::AssertionResult Detects(DataType dtype, const DDim& shape,
                                 const MulticlassNmsOptions& options, const Indices& rois_num = {},
                                 const std::vector<Form>& forms = kOneForm) {
  const auto call = [&](const Tensors& in, Tensor* /*out*/) {
    const auto [out, index, counts] =
        multiclass_nms(in[0], in[1], options,
                       rois_num.empty() ? std::nullopt : std::optional(to_tensor(rois_num)));
    EXPECT_EQ(out.dims(), DDim({index.numel(), 6}));
    EXPECT_EQ(out.dtype(), dtype == FLOAT64 ? FLOAT64 : FLOAT32);
    Arrays parts;
    for (const Tensor& part : {out, index, counts})
      parts.push_back(Reshape(AsType(Read(part), FLOAT64), {part.numel()}));
    return TensorOf(Concatenate(parts, 0));
  };
  const Indices sizes = shape.size() == 3  ? Indices(shape[0], shape[2])
                        : rois_num.empty() ? Indices{shape[0]}
                                           : rois_num;
  const auto reference = [&](const Arrays& in) { return PlainMulticlassNms(in, sizes, options); };
  return MatchesReference(
      {.call = call, .reference = reference, .result = Result::kViewOrCopy, .waits = true},
      {RandomBoxes(dtype, {shape[0], shape.at(-1), 4}), RandomLevels(dtype, shape, 16, 0.0625)},
      forms);
}

TEST(MulticlassNms, TakesEachDtypeAndStride) {
  const MulticlassNmsOptions options = {.score_threshold = 0.5, .nms_threshold = 0.25};
  EXPECT_TRUE(Detects(FLOAT32, {2, 2, 9}, options, {}, AllForms()));
  EXPECT_TRUE(Detects(FLOAT32, {9, 2}, options, {4, 5}, {Form::kColumnMajor, Form::kFlipped}));
  for (const DataType dtype : {FLOAT16, BFLOAT16, FLOAT64})
    EXPECT_TRUE(Detects(dtype, {2, 2, 37}, options));
}

TEST(MulticlassNms, TakesEachOption) {
  const MulticlassNmsOptions cases[] = {
      {.score_threshold = -1, .nms_top_k = 9, .nms_threshold = 0.125, .background_label = 1},
      {.keep_top_k = 5, .nms_threshold = 0.25, .normalized = false},
      {.nms_threshold = 0.875, .nms_eta = 0.75, .background_label = 7},
      {.score_threshold = 1},
      {.nms_top_k = 0},
      {.keep_top_k = 0}};
  for (const MulticlassNmsOptions& options : cases) {
    EXPECT_TRUE(Detects(FLOAT32, {2, 3, 40}, options));
    EXPECT_TRUE(Detects(FLOAT32, {45, 3}, options, {0, 35, 0, 10}));
  }
}

TEST(MulticlassNms, TakesAnyShape) {
  for (const DDim& shape : {DDim{0, 2, 3}, DDim{2, 0, 3}, DDim{2, 2, 0}, DDim{0, 2}, DDim{5, 2}}) {
    EXPECT_TRUE(Detects(FLOAT32, shape, {.nms_threshold = 0.25})) << shape;
  }
  EXPECT_TRUE(Detects(FLOAT32, {1, 1, 4}, {.background_label = 0}));
  // The threshold is still falling after the GPU's first window.
  EXPECT_TRUE(Detects(FLOAT64, {1, 1, 1100}, {.nms_threshold = 0.875, .nms_eta = 0.999}));
  if (IsEmulated()) return;  // What follows is for the CPU's threads.
  EXPECT_TRUE(Detects(FLOAT32, {2, 90, 260},
                      {.score_threshold = 0.75, .keep_top_k = 30, .nms_threshold = 0.25}));
}

// A GPU pads the rows that it sorts together to one length, so it takes these in two batches.
TEST(MulticlassNms, TakesOneCrowdedClassAmongMany) {
  constexpr int64_t kClasses = 130;
  constexpr int64_t kBoxes = 2100;
  std::vector<float> scores(kClasses * kBoxes);
  for (int64_t label = 0; label < kClasses; ++label) scores[label * kBoxes + label] = 2;
  std::fill(scores.end() - kBoxes, scores.end(), 1);
  const Tensor boxes = expand(ToTensor<float>({0, 0, 1, 1}), {1, kBoxes, 4});
  std::vector<int> expected(kClasses);
  std::iota(expected.begin(), expected.end() - 1, 0);
  const Tensor index = std::get<1>(multiclass_nms(boxes, ToTensor(scores, {1, kClasses, kBoxes})));
  EXPECT_EQ(index.to_vector<int>(), expected);
}

TEST(MulticlassNms, FollowsPaddleOnBoxesWithoutArea) {
  const auto kept = [](const std::vector<float>& boxes, const std::vector<float>& scores,
                       bool normalized = true) {
    const MulticlassNmsOptions options = {.nms_threshold = 0.1, .normalized = normalized};
    return std::get<1>(
               multiclass_nms(ToTensor(boxes, {1, 2, 4}), ToTensor(scores, {1, 1, 2}), options))
        .to_vector<int>();
  };
  EXPECT_THAT(kept({1, 1, 1, 1, /**/ 1, 1, 1, 1}, {1, 2}), ElementsAre(1));
  EXPECT_THAT(kept({1, 1, 1, 1, /**/ 2, 2, 2, 2}, {1, 2}), ElementsAre(1, 0));
  EXPECT_THAT(kept({0, 0, 1, 1, /**/ NAN, 0, 1, 1}, {2, 1}), ElementsAre(0));
  EXPECT_THAT(kept({0, 0, 0, 9, /**/ 0.1F, 0, 0.1F, 9}, {2, 1}, false), ElementsAre(0, 1));
  EXPECT_THAT(kept({0, 0, 1, 1, /**/ 0, 0, 1, 1}, {NAN, 0}), IsEmpty());
}

TEST(MulticlassNms, RefusesArgumentsThatDoNotFit) {
  const Tensor boxes = Full({3, 2, 4}, 0);
  const Tensor scores = Full({3, 2}, 1);
  EXPECT_ERROR(kInvalidArgument,
               "multiclass_nms: bboxes must have the shape [3, 5, 4] for scores of shape [3, 2, 5]",
               multiclass_nms(boxes, Empty({3, 2, 5})));
  EXPECT_ERROR(kInvalidArgument, "scores must be float32",
               multiclass_nms(boxes, cast(scores, FLOAT64)));
  EXPECT_ERROR(kInvalidArgument, "keep_top_k must be -1 or more",
               multiclass_nms(boxes, scores, {.keep_top_k = -2}));
  EXPECT_ERROR(kInvalidArgument, "add up to the 3 rows of scores, but adds up to 4",
               multiclass_nms(boxes, scores, {}, ToTensor({2, 2})));
  EXPECT_ERROR(kInvalidArgument, "must not be negative",
               multiclass_nms(boxes, scores, {}, ToTensor({4, -1})));
  const NamedMetas metas = {{"BBoxes", MetaTensor(FLOAT32, {2, -1, 4})},
                            {"Scores", MetaTensor(FLOAT32, {-1, 80, -1})}};
  const NamedMetas inferred = infer_op(
      "multiclass_nms3", metas, {{"score_threshold", 0.1}, {"nms_top_k", 9}, {"keep_top_k", 5}});
  EXPECT_EQ(inferred["Out"].dims(), DDim({-1, 6}));
  EXPECT_EQ(inferred["NmsRoisNum"].dims(), DDim({2}));
}

}  // namespace
}  // namespace pten::test
