#include "pten/api/all.h"
#include "pten/tests/support/errors.h"

namespace pten {
namespace {

MetaTensor Floats(const DDim& dims) { return {DataType::FLOAT32, dims}; }
MetaTensor Ints(const DDim& dims) { return {DataType::INT32, dims}; }

std::string Infer(const char* op, const NamedMetas& inputs, const Attributes& attributes = {}) {
  return ToString(infer_op(op, inputs, attributes)["Out"]);
}

class InferOp : public testing::Test {
 protected:
  const MetaTensor x = Floats({kUnknownDim, 3, 4, 6});
  const MetaTensor number = Ints({1});
  const MetaTensor pair = Ints({2});
};

TEST_F(InferOp, CarriesAnUnknownSizeThrough) {
  EXPECT_EQ(Infer("cast", {{"X", x}}, {{"out_dtype", 20}}), "uint8[-1, 3, 4, 6]");
  EXPECT_EQ(Infer("transpose2", {{"X", x}}, {{"axis", {3, 2, 1, 0}}}), "float32[6, 4, 3, -1]");
  EXPECT_EQ(Infer("reshape2", {{"X", x}}, {{"shape", {0, -1}}}), "float32[-1, 72]");
  EXPECT_EQ(Infer("nearest_interp_v2", {{"X", x}}, {{"scale", {2, 3}}}), "float32[-1, 3, 8, 18]");
  EXPECT_EQ(Infer("upsampling", {{"inputs", {x, x}}}, {{"scale", 2}}), "float32[-1, 6, 8, 12]");
  EXPECT_EQ(infer_op("reshape2", {{"X", x}}, {{"shape", {-1}}})["XShape"].dims(),
            DDim({0, kUnknownDim, 3, 4, 6}));
}

TEST_F(InferOp, LearnsASizeByBroadcasting) {
  const MetaTensor y(DataType::FLOAT64, {5, 1});
  EXPECT_EQ(Infer("elementwise_add", {{"X", x}, {"Y", y}}, {{"axis", 0}}), "float64[5, 3, 4, 6]");
}

TEST_F(InferOp, LeavesUnknownWhatATensorWillSupply) {
  EXPECT_EQ(Infer("reshape2", {{"X", x}, {"Shape", pair}}), "float32[-1, -1]");
  EXPECT_EQ(Infer("reshape2", {{"X", x}, {"ShapeTensor", {number, number, number}}}),
            "float32[-1, -1, -1]");
  EXPECT_EQ(
      Infer("fill_constant", {{"ShapeTensor", pair}, {"ValueTensor", number}}, {{"dtype", 2}}),
      "int32[-1, -1]");
  EXPECT_EQ(Infer("nearest_interp_v2", {{"X", x}, {"OutSize", pair}}), "float32[-1, 3, -1, -1]");
  EXPECT_EQ(Infer("nearest_interp_v2", {{"X", x}, {"Scale", Floats({1})}}, {{"scale", 2}}),
            "float32[-1, 3, -1, -1]");
}

TEST_F(InferOp, TakesNumbersOfUnknownShape) {
  const MetaTensor some = Ints({kUnknownDim});
  EXPECT_EQ(Infer("fill_constant", {{"ShapeTensorList", {some, some}}, {"ValueTensor", some}}),
            "float32[-1, -1]");
}

TEST_F(InferOp, KeepsTheBoundsThatInferFlagsCallConstant) {
  const NamedMetas inputs = {{"Input", x}, {"StartsTensorList", {number, number}}};
  Attributes attributes = {{"axes", {1, 2}}, {"starts", {-1, 1}}, {"ends", {2, 3}}};
  EXPECT_EQ(Infer("slice", inputs, attributes), "float32[-1, -1, -1, 6]");
  attributes["infer_flags"] = {-1, 1};
  EXPECT_EQ(Infer("slice", inputs, attributes), "float32[-1, -1, 2, 6]");
  attributes["decrease_axis"] = {1};
  EXPECT_EQ(Infer("slice", inputs, attributes), "float32[-1, 2, 6]");
}

// Paddle saves flags of 1 here, although no stride is known.
TEST_F(InferOp, DoesNotTrustInferFlagsWithoutTheConstants) {
  const Attributes attributes = {{"axes", {1, 2}},
                                 {"starts", {0, 1}},
                                 {"ends", {2, 3}},
                                 {"strides", IntArray()},
                                 {"infer_flags", {1, 1}}};
  EXPECT_EQ(Infer("strided_slice", {{"Input", x}, {"StridesTensor", pair}}, attributes),
            "float32[-1, -1, -1, 6]");
}

TEST_F(InferOp, RefusesWhatCannotRun) {
  EXPECT_ERROR(kInvalidArgument, "elementwise_add: shapes [-1, 3, 4, 6] and [5] do not broadcast",
               Infer("elementwise_add", {{"X", x}, {"Y", Floats({5})}}));
  EXPECT_ERROR(kInvalidArgument, "input X must have a dtype and a shape",
               Infer("assign", {{"X", MetaTensor()}}));
  EXPECT_ERROR(kInvalidArgument, "input Shape: a tensor given as a list must hold integers",
               Infer("reshape2", {{"X", x}, {"Shape", Floats({2})}}));
  EXPECT_ERROR(kInvalidArgument, "a known length",
               Infer("reshape2", {{"X", x}, {"Shape", Ints({kUnknownDim})}}));
  EXPECT_ERROR(kInvalidArgument, "input ShapeTensor: a tensor given as a number must have one",
               Infer("reshape2", {{"X", x}, {"ShapeTensor", {number, pair}}}));
  EXPECT_ERROR(kInvalidArgument, "input ValueTensor: a tensor given as a number must have one",
               Infer("fill_constant", {{"ValueTensor", pair}}));
}

}  // namespace
}  // namespace pten
