#include "pten/core/data_type.h"

#include <string>

#include "pten/tests/support/errors.h"

namespace pten {
namespace {

static_assert(DataTypeOf<const float>() == DataType::FLOAT32);
static_assert(DataTypeOf<long long>() == DataType::INT64 && DataTypeOf<long>() == DataType::INT64);
static_assert(DataTypeOf<unsigned char>() == DataType::UINT8);

// A name such as "uint16" spells out the kind and the width.
TEST(DataType, SizeAndKindAgreeWithTheName) {
  for (size_t i = 1; i < std::size(kDataTypeNames); ++i) {
    const auto dtype = static_cast<DataType>(i);
    const std::string name(ToString(dtype));
    SCOPED_TRACE(name);
    const size_t bits = name == "bool" ? 8 : std::stoul(name.substr(name.find_first_of("1368")));
    EXPECT_EQ(SizeOf(dtype) * 8, bits);
    EXPECT_EQ(IsInteger(dtype), name.find("int") != std::string::npos);
    EXPECT_EQ(IsFloating(dtype), name.find("float") != std::string::npos);
    EXPECT_EQ(IsComplex(dtype), name.starts_with("complex"));
    EXPECT_EQ(VisitDataType(dtype, []<class T>(TypeTag<T>) { return DataTypeOf<T>(); }), dtype);
  }
}

TEST(DataType, RefusesWhatIsNoDataType) {
  const auto invalid = static_cast<DataType>(200);
  EXPECT_EQ(SizeOf(invalid), 0);
  EXPECT_ERROR(kInvalidArgument, "complex128, but is (invalid)", CheckDataType(invalid));
  EXPECT_ERROR(kInvalidArgument, "but is undefined",
               VisitDataType(DataType::UNDEFINED, [](auto /*tag*/) {}));
}

}  // namespace
}  // namespace pten
