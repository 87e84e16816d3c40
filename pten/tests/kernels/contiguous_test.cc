// When contiguous copies. The copy itself is that of assign.
#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

TEST(Contiguous, KeepsTheElements) {
  const OpUnderTest op = {.call = [](const Tensors& in, Tensor*) { return contiguous(in[0]); },
                          .reference = [](const Arrays& in) { return in[0]; },
                          .result = Result::kViewOrCopy};
  for (const DDim& shape : {DDim{}, DDim{3, 0}, DDim{37}, DDim{2, 3, 1, 19}}) {
    for (const DataType dtype : kAllDtypes) {
      EXPECT_TRUE(MatchesReference(op, {RandomBits(dtype, shape)}));
    }
  }
}

TEST(Contiguous, CopiesOnlyWhatHasGapsOrIsOutOfOrder) {
  Array values = Arange(FLOAT32, {1, 3, 4, 5});
  values.layout = DataLayout::NHWC;
  for (const Form form : AllForms()) {
    SCOPED_TRACE(ToString(form));
    const Tensor x = TensorOf(values, form);
    const Tensor y = contiguous(x);
    EXPECT_TRUE(y.is_contiguous());
    EXPECT_EQ(y.layout(), DataLayout::NHWC);
    EXPECT_EQ(y.data<float>() == x.strided_data<float>(),
              form == Form::kContiguous || form == Form::kOffset || form == Form::kOddUnitStrides);
  }
}

TEST(Contiguous, OfReadOnlyMemoryIsWritableOnlyIfCopied) {
  const Tensor owner = Full({6}, 0);
  const float* values = owner.data<float>();
  const Tensor x = from_blob(values, {6}, FLOAT32, {.place = TestPlace()});
  EXPECT_TRUE(contiguous(x).is_read_only());
  EXPECT_FALSE(contiguous(strided_slice(x, {0}, {0}, {6}, {2})).is_read_only());
}

TEST(Contiguous, RefusesWhatItCannotCopy) {
  EXPECT_ERROR(kInvalidArgument, "contiguous: x is an undefined Tensor", contiguous(Tensor()));
  EXPECT_ERROR(kResourceExhausted, "contiguous: cannot allocate",
               contiguous(expand(Full({}, 0), {1LL << 62})));
}

}  // namespace
}  // namespace pten::test
