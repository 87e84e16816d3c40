// box_iou, box_convert and box_coder.

#include <cmath>
#include <numbers>

#include "pten/tests/kernels/random_boxes.h"
#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;
using enum BoxFormat;
using enum BoxCodeType;
using testing::ElementsAre;
using testing::IsNan;

constexpr DataType kFloats[] = {FLOAT16, BFLOAT16, FLOAT32, FLOAT64};
const std::vector<Form> kFewForms = {Form::kContiguous, Form::kOffset};

std::array<Real, 4> Corners(const Array& boxes, int64_t i, BoxFormat format) {
  const auto [a, b, c, d] = BoxAt(boxes, i);
  if (format == kXyxy) return {a, b, c, d};
  if (format == kXywh) return {a, b, a + c, b + d};
  return {a - c / 2, b - d / 2, a + c / 2, b + d / 2};
}

testing::AssertionResult IouMatches(const Array& boxes1, const Array& boxes2, const DDim& shape,
                                    BoxFormat fmt = kXyxy,
                                    const std::vector<Form>& forms = kFewForms) {
  const auto reference = [&](const Arrays& in) {
    const auto batched = [&](const Array& boxes) {
      DDim dims = shape;
      std::copy(boxes.shape.end() - 2, boxes.shape.end(), dims.end() - 2);
      return BroadcastTo(boxes, dims);
    };
    const Array first = batched(in[0]);
    const Array second = batched(in[1]);
    const int64_t cols = shape.at(-1);
    Array out(first.dtype == FLOAT64 || second.dtype == FLOAT64 ? FLOAT64 : FLOAT32, shape);
    for (int64_t i = 0; i < out.size(); ++i) {
      const auto a = Corners(first, i / cols, fmt);
      const auto b = Corners(second, i / cols / shape.at(-2) * cols + i % cols, fmt);
      const auto common = [&](int k) {
        return std::max<Real>(std::min(a[k + 2], b[k + 2]) - std::max(a[k], b[k]), 0);
      };
      const Real areas = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]);
      out.set(i, common(0) * common(1) / (areas - common(0) * common(1)));
    }
    return out;
  };
  const auto call = [&](const Tensors& in, Tensor* out) { return box_iou(in[0], in[1], fmt, out); };
  return MatchesReference({.call = call, .reference = reference, .match = Match::kClose},
                          {boxes1, boxes2}, forms);
}

TEST(BoxIou, TakesEachDtypeFormatAndStride) {
  for (const DataType dtype : {INT32, FLOAT16, BFLOAT16, FLOAT32, FLOAT64}) {
    EXPECT_TRUE(
        IouMatches(RandomBoxes(dtype, {3, 4}, 1), RandomBoxes(FLOAT32, {37, 4}, 2), {3, 37}));
  }
  for (const BoxFormat fmt : {kXyxy, kXywh, kCxcywh}) {
    EXPECT_TRUE(IouMatches(RandomBoxes(FLOAT32, {2, 5, 4}, 1), RandomBoxes(FLOAT32, {3, 4}, 2),
                           {2, 5, 3}, fmt, AllForms()));
  }
}

TEST(BoxIou, TakesAnyShape) {
  const DDim cases[][3] = {{{70, 4}, {520, 4}, {70, 520}}, {{1030, 4}, {3, 4}, {1030, 3}},
                           {{40, 4}, {1, 4}, {40, 1}},     {{2, 1, 3, 4}, {5, 2, 4}, {2, 5, 3, 2}},
                           {{0, 4}, {3, 4}, {0, 3}},       {{0, 2, 4}, {3, 4}, {0, 2, 3}}};
  for (const auto& [first, second, shape] : cases) {
    EXPECT_TRUE(IouMatches(RandomBoxes(FLOAT32, first, 1), RandomBoxes(FLOAT32, second, 2), shape,
                           kXyxy, {Form::kContiguous}));
  }
}

TEST(BoxIou, DefinesBoxesWithoutArea) {
  const Tensor odd = ToTensor<float>({1, 1, 1, 1, /**/ 3, 3, 0, 0, /**/ NAN, 0, 2, 2}, {3, 4});
  const Tensor others = ToTensor<float>({0, 0, 2, 2, /**/ 1, 1, 1, 1}, {2, 4});
  EXPECT_THAT(box_iou(odd, others).to_vector<float>(),
              ElementsAre(0, IsNan(), 0, 0, IsNan(), IsNan()));
  EXPECT_THAT(box_iou(others, odd, kXywh).to_vector<float>(),
              ElementsAre(0.25, 0, IsNan(), 1, 0, IsNan()));
}

TEST(BoxIou, RefusesWhatIsNotUprightBoxes) {
  const Tensor boxes = Empty({2, 4});
  EXPECT_ERROR(kInvalidArgument, "box_iou: boxes2 must be [..., N, 4], but has shape [4]",
               box_iou(boxes, Empty({4})));
  EXPECT_ERROR(kInvalidArgument, "but is xywhr", box_iou(boxes, boxes, kXywhr));
  EXPECT_ERROR(kInvalidArgument, "but is bool", box_iou(Empty({2, 4}, BOOL), boxes));
  const NamedMetas metas = {{"boxes1", MetaTensor(FLOAT16, {-1, -1})},
                            {"boxes2", MetaTensor(FLOAT16, {3, 4})}};
  EXPECT_EQ(ToString(infer_op("box_iou", metas)["Out"]), "float32[-1, 3]");
}

testing::AssertionResult Converts(const Array& boxes, BoxFormat from, BoxFormat to,
                                  const std::vector<Form>& forms = kFewForms) {
  const auto reference = [&](const Arrays& in) {
    Array out(IsFloating(in[0].dtype) ? in[0].dtype : FLOAT32, in[0].shape);
    for (int64_t i = 0; i < out.size(); ++i) {
      const std::array<Real, 4> corners = Corners(in[0], i / 4, from);
      const Real low = corners[i % 2];
      const Real high = corners[i % 2 + 2];
      const bool is_first = i % 4 < 2;
      out.set(i, is_first ? (to == kCxcywh ? (low + high) / 2 : low)
                          : (to == kXyxy ? high : high - low));
    }
    return out;
  };
  const auto call = [&](const Tensors& in, Tensor* out) {
    return box_convert(in[0], from, to, out);
  };
  return MatchesReference({.call = call, .reference = reference}, {boxes}, forms);
}

TEST(BoxConvert, GoesBetweenUprightFormats) {
  for (const BoxFormat from : {kXyxy, kXywh, kCxcywh}) {
    for (const BoxFormat to : {kXyxy, kXywh, kCxcywh}) {
      EXPECT_TRUE(Converts(RandomBoxes(FLOAT32, {2, 9, 4}), from, to)) << from << " to " << to;
    }
  }
  for (const DataType dtype : {INT64, FLOAT16, BFLOAT16, FLOAT64}) {
    EXPECT_TRUE(Converts(RandomBoxes(dtype, {5, 4}), kXyxy, kCxcywh, AllForms()));
  }
  for (const DDim& shape : {DDim{4}, DDim{0, 4}, DDim{8300, 4}}) {
    EXPECT_TRUE(Converts(RandomBoxes(FLOAT16, shape), kCxcywh, kXyxy, {Form::kContiguous}));
  }
}

TEST(BoxConvert, GoesBetweenRotatedFormats) {
  // 10 by 5, with its top side along (4, -3).
  const Real degrees = std::atan2(Real{3}, Real{4}) * 180 / std::numbers::pi_v<Real>;
  const std::pair<BoxFormat, std::vector<Number>> spellings[] = {
      {kXywhr, {2, 7, 10, 5, degrees}},
      {kCxcywhr, {7.5, 6, 10, 5, degrees}},
      {kXyxyxyxy, {2, 7, 10, 1, 13, 5, 5, 11}}};
  const auto rows = [](DataType dtype, const std::vector<Number>& box) {
    return BroadcastTo(FromValues(dtype, box), {3, std::ssize(box)});
  };
  for (const DataType dtype : {FLOAT32, FLOAT64}) {
    for (const auto& [from, given] : spellings) {
      for (const auto& [to, expected] : spellings) {
        EXPECT_TRUE(Holds(box_convert(TensorOf(rows(dtype, given)), from, to),
                          rows(dtype, expected), Match::kClose));
      }
    }
  }
  EXPECT_TRUE(Holds(box_convert(TensorOf(rows(FLOAT16, spellings[2].second)), kXyxyxyxy, kCxcywhr),
                    rows(FLOAT16, spellings[1].second), Match::kClose));
}

TEST(BoxConvert, FindsEveryAngle) {
  Array turned(FLOAT64, {144, 5});
  for (int64_t i = 0; i < 144; ++i) {
    const Real box[] = {1, 2, 30, 20, 179 - 2.49L * static_cast<Real>(i)};
    for (int64_t k = 0; k < 5; ++k) turned.set(5 * i + k, box[k]);
  }
  for (const DataType dtype : {FLOAT32, FLOAT64}) {
    const Array boxes = AsType(turned, dtype);
    const Tensor corners = box_convert(TensorOf(boxes), kXywhr, kXyxyxyxy);
    EXPECT_TRUE(Holds(box_convert(corners, kXyxyxyxy, kXywhr), boxes, Match::kClose));
  }
  const Tensor level =
      ToTensor<float>({3, 3, 3, 3, 3, 5, 3, 5, /**/ 4, 2, 0, 2, 0, 0, 4, 0}, {2, 8});
  EXPECT_THAT(box_convert(level, kXyxyxyxy, kCxcywhr).to_vector<float>(),
              ElementsAre(3, 4, 0, 2, 0, 2, 1, 4, 2, 180));
}

TEST(BoxConvert, RefusesFormatsThatDoNotFit) {
  EXPECT_ERROR(kInvalidArgument,
               "box_convert: boxes must be [..., 5] for in_fmt xywhr, but has shape [2, 4]",
               box_convert(Empty({2, 4}), kXywhr, kCxcywhr));
  EXPECT_ERROR(kUnimplemented, "both be upright", box_convert(Empty({2, 4}), kXyxy, kXywhr));
  EXPECT_ERROR(kInvalidArgument, "out_fmt must be one of",
               box_convert(Empty({4}), kXyxy, BoxFormat{9}));
}

// `in` is the priors, the targets and perhaps the variances.
Array Coded(const Arrays& in, const BoxCoderOptions& options) {
  const bool decodes = options.code_type == kDecodeCenterSize;
  const Real pad = options.box_normalized ? 0 : 1;
  Array out(in[1].dtype, decodes ? in[1].shape : DDim{in[1].shape[0], in[0].shape[0], 4});
  const int64_t cols = out.shape.at(-2);
  for (int64_t i = 0; i < out.size() / 4; ++i) {
    const int64_t p = decodes && options.axis == 1 && out.shape.size() == 3 ? i / cols : i % cols;
    const auto prior = BoxAt(in[0], p);
    const auto target = BoxAt(in[1], decodes ? i : i / cols);
    std::array<Real, 4> variance = {1, 1, 1, 1};
    std::ranges::copy(options.variance, variance.begin());
    if (in.size() == 3) variance = BoxAt(in[2], p);
    for (int k = 0; k < 2; ++k) {
      const Real size = prior[k + 2] - prior[k] + pad;
      const Real centre = prior[k] + size / 2;
      if (decodes) {
        const Real middle = centre + size * variance[k] * target[k];
        const Real half = size / 2 *
                          std::exp(std::min<Real>(variance[k + 2] * target[k + 2],
                                                  options.max_log_scale.value_or(INFINITY)));
        out.set(4 * i + k, middle - half);
        out.set(4 * i + k + 2, middle + half - pad);
      } else {
        out.set(4 * i + k, ((target[k] + target[k + 2]) / 2 - centre) / size / variance[k]);
        out.set(4 * i + k + 2,
                std::log(std::abs((target[k + 2] - target[k] + pad) / size)) / variance[k + 2]);
      }
    }
  }
  return out;
}

// Eighths, from `least` on.
Array Eighths(DataType dtype, const DDim& shape, Real least) {
  Array values(dtype, shape);
  for (int64_t i = 0; i < values.size(); ++i)
    values.set(i, least + static_cast<Real>(i * 7 % 17) / 8);
  return values;
}

testing::AssertionResult Codes(DataType dtype, int64_t priors, const DDim& targets,
                               const BoxCoderOptions& options, bool has_variances,
                               const std::vector<Form>& forms = {Form::kContiguous}) {
  Arrays inputs = {RandomBoxes(dtype, {priors, 4}, 1), options.code_type == kDecodeCenterSize
                                                           ? Eighths(dtype, targets, -1)
                                                           : RandomBoxes(dtype, targets, 2)};
  if (has_variances) inputs.push_back(Eighths(dtype, {priors, 4}, 0.125));
  const auto call = [&](const Tensors& in, Tensor* out) {
    return box_coder(in[0], has_variances ? std::optional(in[2]) : std::nullopt, in[1], options,
                     out);
  };
  return MatchesReference({.call = call,
                           .reference = [&](const Arrays& in) { return Coded(in, options); },
                           .match = Match::kClose},
                          inputs, forms);
}

TEST(BoxCoder, TakesEachDtypeAndStride) {
  for (const DataType dtype : kFloats) {
    const std::vector<Form> forms = dtype == FLOAT32 ? AllForms() : kFewForms;
    EXPECT_TRUE(Codes(dtype, 5, {3, 4}, {.box_normalized = false}, true, forms));
    EXPECT_TRUE(Codes(dtype, 5, {3, 5, 4}, {.code_type = kDecodeCenterSize}, true, forms));
  }
}

TEST(BoxCoder, TakesEachOptionAndShape) {
  const FloatArray variance = {0.1, 0.2, 0.3, 0.4};
  EXPECT_TRUE(Codes(FLOAT32, 3, {2, 4}, {.axis = 1, .variance = variance}, false));
  EXPECT_TRUE(Codes(FLOAT16, 70, {61, 4}, {}, false));
  EXPECT_TRUE(Codes(FLOAT16, 1, {600, 4}, {}, false));
  EXPECT_TRUE(Codes(FLOAT32, 0, {2, 4}, {}, false));
  EXPECT_TRUE(Codes(FLOAT32, 2, {0, 4}, {}, true));
  for (const DDim& deltas : {DDim{61, 70, 4}, DDim{600, 1, 4}, DDim{7, 4}, DDim{3, 0, 4}}) {
    const BoxCoderOptions options = {
        .code_type = kDecodeCenterSize, .box_normalized = false, .axis = 1, .max_log_scale = 0.5};
    EXPECT_TRUE(Codes(FLOAT32, deltas[0], deltas, options, true)) << deltas;
  }
  EXPECT_TRUE(Codes(FLOAT16, 530, {2, 530, 4},
                    {.code_type = kDecodeCenterSize, .variance = variance}, false));
}

TEST(BoxCoder, PromotesAndKeepsNaNThroughTheClamp) {
  const Tensor deltas = cast(ToTensor<float>({0, 0, INFINITY, NAN}, {1, 4}), FLOAT16);
  const Tensor boxes = box_coder(ToTensor<float>({0, 0, 2, 2}, {1, 4}), {}, deltas,
                                 {.code_type = kDecodeCenterSize, .max_log_scale = 0});
  EXPECT_THAT(boxes.to_vector<float>(), ElementsAre(0, IsNan(), 2, IsNan()));
}

TEST(BoxCoder, RefusesArgumentsThatDoNotFit) {
  const Tensor priors = Empty({3, 4});
  EXPECT_ERROR(kInvalidArgument,
               "box_coder: target_box must be [N, M, 4] or [M, 4] to decode M = 3 priors with axis "
               "0, but has shape [3, 2, 4]",
               box_coder(priors, {}, Empty({3, 2, 4}), {.code_type = kDecodeCenterSize}));
  EXPECT_ERROR(kInvalidArgument, "target_box must be [N, 4]",
               box_coder(priors, {}, Empty({1, 3, 4})));
  EXPECT_ERROR(kInvalidArgument, "prior_box_var must have the shape [3, 4]",
               box_coder(priors, Empty({4}), priors));
  EXPECT_ERROR(kInvalidArgument, "must have 4 entries",
               box_coder(priors, {}, priors, {.variance = {1, 2, 3, 4, 5}}));
  EXPECT_ERROR(kInvalidArgument, "must not be given with",
               box_coder(priors, priors, priors, {.variance = {1, 1, 1, 1}}));
  EXPECT_ERROR(kInvalidArgument, "axis must be 0 or 1, but is 2",
               box_coder(priors, {}, priors, {.axis = 2}));
  const NamedMetas metas = {{"PriorBox", MetaTensor(FLOAT32, {3, -1})},
                            {"TargetBox", MetaTensor(FLOAT32, {-1, -1, -1})}};
  EXPECT_EQ(infer_op("box_coder", metas, {{"code_type", "decode_center_size"}})["OutputBox"].dims(),
            DDim({-1, 3, 4}));
}

}  // namespace
}  // namespace pten::test
