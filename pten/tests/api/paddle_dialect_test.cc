// Paddle's ops. Defaults, priorities and saved attributes are those of Paddle 3.3.1.
#include "pten/api/all.h"
#include "pten/tests/support/counting.h"
#include "pten/tests/support/errors.h"

namespace pten {
namespace {

using test::Counting;
using testing::ElementsAre;

using Inputs = std::vector<NamedTensors::Slot>;

NamedTensors::Slot List(const char* name, const std::vector<int>& values) {
  NamedTensors::Slot slot(name, std::vector<Tensor>());
  for (const int value : values) slot.items.push_back(to_tensor({value}));
  return slot;
}

// The result with all of `rivals`, then without the first, and so on down to none of them.
std::vector<Tensor> AsInputsDropOut(const char* op, const NamedTensors& fixed, const Inputs& rivals,
                                    const Attributes& attributes) {
  std::vector<Tensor> results;
  for (size_t first = 0; first <= rivals.size(); ++first) {
    NamedTensors inputs = fixed;
    for (size_t i = first; i < rivals.size(); ++i) inputs.push_back(rivals[i]);
    results.push_back(run_op(op, inputs, attributes)["Out"]);
  }
  return results;
}

std::vector<int64_t> LastSizes(const std::vector<Tensor>& tensors) {
  std::vector<int64_t> sizes;
  sizes.reserve(tensors.size());
  for (const Tensor& tensor : tensors) sizes.push_back(tensor.dims().at(-1));
  return sizes;
}

std::vector<float> Values(const char* op, const NamedTensors& inputs,
                          const Attributes& attributes) {
  return run_op(op, inputs, attributes)["Out"].to_vector<float>();
}

TEST(PaddleDialect, TakesOpsAsProgramsSaveThem) {
  const Attributes bookkeeping = {
      {"op_role", 0},           {"op_role_var", std::vector<std::string>()},
      {"op_namescope", "/"},    {"op_callstack", std::vector<std::string>{"model.py"}},
      {"op_device", ""},        {"with_quant_attr", false},
      {"use_mkldnn", false},    {"use_onednn", false},
      {"use_quantizer", false}, {"mkldnn_data_type", "float32"}};
  const Tensor x = Counting({1, 2, 2, 3});
  const std::vector<int> none;
  const struct {
    const char* op;
    NamedTensors inputs;
    Attributes attributes;
    Tensor expected;
  } cases[] = {
      {"assign", {{"X", x}}, {}, x},
      {"cast", {{"X", x}}, {{"in_dtype", 5}, {"out_dtype", 20}}, cast(x, DataType::UINT8)},
      {"elementwise_add", {{"X", x}, {"Y", x}}, {{"axis", -1}, {"Scale_out", 1.0F}}, add(x, x)},
      {"empty", {List("ShapeTensor", {})}, {{"dtype", 5}, {"shape", {2, 0}}}, empty({2, 0})},
      {"fill_constant",
       {List("ShapeTensor", {}), List("ShapeTensorList", {}), List("ValueTensor", {})},
       {{"force_cpu", true},
        {"place_type", -1},
        {"str_value", "1.0"},
        {"value", 1.0F},
        {"shape", none},
        {"dtype", 0}},
       full({}, true, DataType::BOOL)},
      {"nearest_interp_v2",
       {List("OutSize", {}), List("Scale", {}), List("SizeTensor", {}), {"X", x}},
       {{"out_d", -1},
        {"out_h", 5},
        {"out_w", 7},
        {"scale", none},
        {"interp_method", "nearest"},
        {"align_corners", false},
        {"align_mode", 0},
        {"data_layout", "NHWC"}},
       interpolate(x, {.size = {5, 7}, .data_format = DataLayout::NHWC})},
      {"reshape2",
       {List("Shape", {}), List("ShapeTensor", {0, 4, -1}), {"X", x}},
       {{"shape", {0, -1, -1}}},
       Counting({1, 4, 3})},
      {"slice",
       {{"Input", x}, List("StartsTensor", {}), List("EndsTensorList", {})},
       {{"axes", {1}},
        {"starts", {-1}},
        {"ends", {INT32_MAX}},
        {"infer_flags", {1}},
        {"decrease_axis", {1}}},
       to_tensor<float>({6, 7, 8, 9, 10, 11}, {1, 2, 3})},
      {"strided_slice",
       {{"Input", Counting({3})}, List("StridesTensor", {}), List("StridesTensorList", {})},
       {{"axes", {0}},
        {"starts", {INT32_MAX}},
        {"ends", {INT32_MIN}},
        {"strides", {-1}},
        {"infer_flags", {1}},
        {"decrease_axis", none}},
       to_tensor<float>({2, 1, 0})},
      {"transpose2",
       {{"X", x}},
       {{"axis", {0, 2, 3, 1}}, {"data_format", "AnyLayout"}},
       transpose(x, {0, 2, 3, 1})},
  };
  for (const auto& saved : cases) {
    Attributes attributes = saved.attributes;
    attributes.insert(bookkeeping.begin(), bookkeeping.end());
    EXPECT_EQ(ToString(run_op(saved.op, saved.inputs, attributes)["Out"]), ToString(saved.expected))
        << saved.op;
  }
}

TEST(PaddleDialect, ReadsDataTypeCodes) {
  const std::pair<int, const char*> codes[] = {
      {0, "bool"},       {1, "int16"},       {2, "int32"},   {3, "int64"},   {4, "float16"},
      {5, "float32"},    {6, "float64"},     {20, "uint8"},  {21, "int8"},   {22, "bfloat16"},
      {23, "complex64"}, {24, "complex128"}, {36, "uint16"}, {37, "uint32"}, {38, "uint64"}};
  const auto cast_to = [](const Attribute& dtype) {
    return ToString(run_op("cast", {{"X", Counting({1})}}, {{"out_dtype", dtype}})["Out"].dtype());
  };
  for (const auto& [code, name] : codes) {
    EXPECT_EQ(cast_to(code), name);
    EXPECT_EQ(cast_to(name), name);
  }
  EXPECT_ERROR(kInvalidArgument, "out_dtype must be one of Paddle's dtype codes", cast_to(7));
}

TEST(PaddleDialect, ElementwiseAxisPlacesTheOperandOfLowerRank) {
  const Tensor x = Counting({1, 2, 2});
  const Tensor y = to_tensor<float>({10, 20});
  const auto sum = [](const Tensor& a, const Tensor& b, const Attributes& attributes) {
    return Values("elementwise_add", {{"X", a}, {"Y", b}}, attributes);
  };
  EXPECT_THAT(sum(x, y, {}), ElementsAre(10, 21, 12, 23));
  EXPECT_THAT(sum(x, y, {{"axis", 2}}), ElementsAre(10, 21, 12, 23));
  EXPECT_THAT(sum(x, y, {{"axis", 1}}), ElementsAre(10, 11, 22, 23));
  EXPECT_THAT(sum(y, x, {{"axis", 1}}), ElementsAre(10, 11, 22, 23));
  EXPECT_ERROR(kOutOfRange, "axis must be from -1 to 2", sum(x, y, {{"axis", 3}}));
  EXPECT_THAT(sum(y, y, {{"axis", 1}}), ElementsAre(20, 40));
  const Tensor number = full({}, 1, DataType::FLOAT64);
  EXPECT_EQ(run_op("elementwise_add", {{"X", x}, {"Y", number}}, {{"axis", 0}})["Out"].dtype(),
            DataType::FLOAT32);
}

TEST(PaddleDialect, ShapeTensorsOutrankTheShapeOfANewTensor) {
  for (const char* op : {"empty", "fill_constant"}) {
    const Inputs rivals = {{"ShapeTensor", to_tensor({1, 2})}, List("ShapeTensorList", {1, 3})};
    EXPECT_THAT(LastSizes(AsInputsDropOut(op, {}, rivals, {{"shape", {4}}})), ElementsAre(2, 3, 4));
    EXPECT_EQ(ToString(run_op(op, {})["Out"].meta()), "float32[]") << op;
  }
}

TEST(PaddleDialect, FillConstantPrefersValueTensorThenStrValue) {
  const auto fill = [](const NamedTensors& inputs, const char* text) {
    const Attributes attributes = {{"dtype", 3}, {"value", 2.5F}, {"str_value", text}};
    return run_op("fill_constant", inputs, attributes)["Out"].item<int64_t>();
  };
  EXPECT_EQ(fill({{"ValueTensor", to_tensor({4})}}, "7"), 4);
  EXPECT_EQ(fill({}, "9007199254740993"), 9007199254740993);
  EXPECT_EQ(fill({}, ""), 2);
}

TEST(PaddleDialect, FillConstantFollowsPlaceTypeUnlessForcedToTheCpu) {
  if (gpu_count() == 0) {
    EXPECT_ERROR(kUnavailable, "gpu:0", run_op("fill_constant", {}, {{"place_type", 1}}));
  }
  EXPECT_TRUE(
      run_op("fill_constant", {}, {{"place_type", 1}, {"force_cpu", true}})["Out"].is_cpu());
  EXPECT_ERROR(kUnimplemented, "but is 3", run_op("fill_constant", {}, {{"place_type", 3}}));
}

TEST(PaddleDialect, ReshapePrefersShapeTensorThenShape) {
  const Inputs rivals = {List("ShapeTensor", {-1, 2}), {"Shape", to_tensor({-1, 3})}};
  for (const char* op : {"reshape", "reshape2"}) {
    EXPECT_THAT(
        LastSizes(AsInputsDropOut(op, {{"X", Counting({12})}}, rivals, {{"shape", {3, 4}}})),
        ElementsAre(2, 3, 4));
  }
}

TEST(PaddleDialect, OnlySecondVersionsOutputXShape) {
  const NamedTensors inputs = {{"X", Counting({2, 3})}};
  for (const auto& [op, attributes] : {std::pair("reshape", Attributes{{"shape", {6}}}),
                                       std::pair("transpose", Attributes{{"axis", {-1, 0}}})}) {
    EXPECT_FALSE(run_op(op, inputs, attributes).contains("XShape"));
    EXPECT_THAT(run_op(op + std::string("2"), inputs, attributes)["XShape"].shape(),
                ElementsAre(0, 2, 3));
  }
  const Tensor nine_axes = Counting(DDim::Filled(kMaxRank, 1));
  EXPECT_EQ(run_op("reshape2", {{"X", nine_axes}}, {{"shape", {1}}}).size(), 1);
}

TEST(PaddleDialect, EachBoundPrefersItsTensorThenItsList) {
  const NamedTensors x = {{"Input", Counting({12})}};
  const auto lengths = [&](const char* op, const std::string& bound, const Attributes& attributes) {
    const Inputs rivals = {{bound + "Tensor", to_tensor({2})},
                           List((bound + "TensorList").c_str(), {3})};
    return LastSizes(AsInputsDropOut(op, x, rivals, attributes));
  };
  Attributes attributes = {{"axes", {0}}, {"starts", {0}}, {"ends", {12}}, {"infer_flags", {1}}};
  EXPECT_THAT(lengths("slice", "Starts", attributes), ElementsAre(10, 9, 12));
  EXPECT_THAT(lengths("slice", "Ends", attributes), ElementsAre(2, 3, 12));
  attributes["strides"] = {1};
  EXPECT_THAT(lengths("strided_slice", "Starts", attributes), ElementsAre(10, 9, 12));
  EXPECT_THAT(lengths("strided_slice", "Ends", attributes), ElementsAre(2, 3, 12));
  EXPECT_THAT(lengths("strided_slice", "Strides", attributes), ElementsAre(6, 4, 12));
}

TEST(PaddleDialect, SliceReadsTheOldSpellingOfTheLastElement) {
  const Attributes attributes = {{"axes", {0}},
                                 {"starts", {-1}},
                                 {"ends", {0}},
                                 {"infer_flags", {-1}},
                                 {"decrease_axis", {0}}};
  EXPECT_THAT(Values("slice", {{"Input", Counting({5})}}, attributes), ElementsAre(4));
}

constexpr const char* kNearestOps[] = {"nearest_interp", "nearest_interp_v2"};

TEST(PaddleDialect, NearestPrefersSizeTensorOutSizeScaleTensorScaleThenOutSizes) {
  const NamedTensors x = {{"X", Counting({1, 1, 1, 2})}};
  const Inputs rivals = {
      List("SizeTensor", {1, 3}), {"OutSize", to_tensor({1, 5})}, {"Scale", to_tensor({3.0F})}};
  for (const char* op : kNearestOps) {
    Attributes attributes = {{"scale", 4.0F}, {"out_h", 1}, {"out_w", 9}};
    EXPECT_THAT(LastSizes(AsInputsDropOut(op, x, rivals, attributes)), ElementsAre(3, 5, 6, 8));
    attributes["scale"] = 0.0F;
    EXPECT_THAT(run_op(op, x, attributes)["Out"].shape(), ElementsAre(1, 1, 1, 9));
  }
}

TEST(PaddleDialect, NearestTakesAnOutSizeForEachSpatialAxis) {
  const auto resize = [](const IntArray& shape, const Attributes& attributes) {
    return run_op("nearest_interp_v2", {{"X", Counting(shape)}}, attributes)["Out"].shape();
  };
  const Attributes sizes = {{"out_d", 2}, {"out_h", 3}, {"out_w", 4}, {"data_layout", "NCHW"}};
  EXPECT_THAT(resize({1, 1, 1}, sizes), ElementsAre(1, 1, 4));
  EXPECT_THAT(resize({1, 1, 1, 1, 1}, sizes), ElementsAre(1, 1, 2, 3, 4));
  EXPECT_ERROR(kInvalidArgument, "one of SizeTensor, OutSize, Scale", resize({1, 1, 1, 1}, {}));
  EXPECT_ERROR(kInvalidArgument, "attribute interp_method",
               resize({1, 1, 1}, {{"interp_method", "cubic spline"}}));
}

TEST(PaddleDialect, NearestIsChannelsFirstByDefaultWhateverTheTag) {
  const Tensor x =
      interpolate(Counting({1, 2, 2, 3}), {.size = {2, 2}, .data_format = DataLayout::NHWC});
  EXPECT_THAT(run_op("nearest_interp_v2", {{"X", x}}, {{"scale", 2}})["Out"].shape(),
              ElementsAre(1, 2, 4, 6));
}

TEST(PaddleDialect, NearestAlignsCornersByDefault) {
  for (const char* op : kNearestOps) {
    EXPECT_THAT(Values(op, {{"X", Counting({1, 1, 1, 3})}}, {{"out_h", 1}, {"out_w", 7}}),
                ElementsAre(0, 0, 1, 1, 1, 2, 2));
  }
}

TEST(PaddleDialect, NearestSamplesByTheScaleAndNotByTheSizes) {
  for (const char* op : kNearestOps) {
    std::vector<float> first_row =
        Values(op, {{"X", Counting({1, 1, 10, 10})}}, {{"scale", 0.7F}, {"align_corners", false}});
    ASSERT_EQ(first_row.size(), 6 * 6);
    first_row.resize(6);
    EXPECT_THAT(first_row, ElementsAre(0, 1, 2, 4, 5, 7)) << op;
  }
}

}  // namespace
}  // namespace pten
