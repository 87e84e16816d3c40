#include "pten/core/attribute.h"

#include "pten/core/data_layout.h"
#include "pten/tests/support/errors.h"

namespace pten {
namespace {

using testing::ElementsAre;

TEST(Attribute, ConvertsNumbersWithoutLoss) {
  EXPECT_EQ(Attribute(2).to<double>(), 2);
  EXPECT_EQ(Attribute(2.0).to<int>(), 2);
  EXPECT_EQ(Attribute(INT64_MAX).to<int64_t>(), INT64_MAX);
  EXPECT_TRUE(Attribute(1).to<bool>());
  EXPECT_EQ(Attribute("2.5").to<Scalar>().to<double>(), 2.5);

  EXPECT_ERROR(kInvalidArgument, "type int32, but got 2.5", Attribute(2.5).to<int>());
  EXPECT_ERROR(kInvalidArgument, "int32, but got 4294967296", Attribute(0x100000000).to<int>());
  EXPECT_ERROR(kInvalidArgument, "true or false, but got 2", Attribute(2).to<bool>());
  EXPECT_ERROR(kInvalidArgument, "but got \"2\"", Attribute("2").to<int>());
  EXPECT_ERROR(kInvalidArgument, "but got [1, 2]", Attribute({1, 2}).to<Scalar>());
}

TEST(Attribute, ConvertsLists) {
  EXPECT_THAT(Attribute({1, INT64_MAX}).to<IntArray>(), ElementsAre(1, INT64_MAX));
  EXPECT_THAT(Attribute({1, 2.5}).to<FloatArray>(), ElementsAre(1, 2.5));
  EXPECT_THAT(Attribute(std::vector<float>{1, 2}).to<IntArray>(), ElementsAre(1, 2));
  EXPECT_THAT(Attribute(DDim({1, 2})).to<std::vector<float>>(), ElementsAre(1, 2));
  EXPECT_THAT(Attribute(3).to<IntArray>(), ElementsAre(3));
  EXPECT_THAT(Attribute(0.5).to<FloatArray>(), ElementsAre(0.5));

  EXPECT_ERROR(kInvalidArgument, "but got 2.5", Attribute({1, 2.5}).to<IntArray>());
  EXPECT_ERROR(kInvalidArgument, "int8, but got 300", Attribute({300}).to<std::vector<int8_t>>());
  EXPECT_ERROR(kInvalidArgument, "a list of integers", Attribute("1").to<IntArray>());
}

TEST(Attribute, ReadsEnumsAndPlacesByName) {
  EXPECT_EQ(Attribute("NHWC").to<DataLayout>(), DataLayout::NHWC);
  EXPECT_EQ(Attribute(DataType::INT8).to<DataType>(), DataType::INT8);
  EXPECT_EQ(Attribute("gpu:1").to<Place>(), GPUPlace(1));
  EXPECT_EQ(Attribute(CPUPlace()).to<Place>(), CPUPlace());
  EXPECT_ERROR(kInvalidArgument, "NCW, NWC, but got \"HWC\"", Attribute("HWC").to<DataLayout>());
  EXPECT_ERROR(kInvalidArgument, "but got 2", Attribute(2).to<DataLayout>());
}

TEST(Attribute, TakesEveryKindOfString) {
  char writable[] = "text";
  for (const Attribute& attribute : {Attribute("text"), Attribute(std::string("text")),
                                     Attribute(std::string_view("text")), Attribute(writable)}) {
    EXPECT_EQ(attribute.to<std::string>(), "text");
  }
  EXPECT_FALSE(Attribute(static_cast<char*>(nullptr)).has_value());
}

TEST(Attribute, WithoutAValueIsAnEmptyListOrOptional) {
  for (const Attribute& none : {Attribute(), Attribute(std::optional<int>()),
                                Attribute(std::nullopt), Attribute(nullptr)}) {
    EXPECT_TRUE(none.to<IntArray>().empty());
    EXPECT_FALSE(none.to<std::optional<int>>().has_value());
    EXPECT_ERROR(kInvalidArgument, "but got no value", none.to<int>());
  }
  EXPECT_EQ(Attribute(std::optional(2)).to<std::optional<double>>(), 2.0);
}

TEST(Attribute, CarriesAnyOtherType) {
  struct Window {
    int width;
  };
  EXPECT_EQ(Attribute(Window{3}).to<Window>().width, 3);
  EXPECT_ERROR(kInvalidArgument, "Window, but got 3", Attribute(3).to<Window>());
}

}  // namespace
}  // namespace pten
