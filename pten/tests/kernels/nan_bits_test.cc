// Which of two NaNs an instruction returns depends on the order of its operands, which the compiler
// chooses anew in each loop. A result must have the same bits on any number of threads all the
// same.
#include "pten/tests/support/harness.h"

namespace pten::test {
namespace {

using enum DataType;

template <class Call>
testing::AssertionResult HasTheSameBitsOnAnyThreads(const Call& call) {
  for (const SimdTarget target : simd_targets()) {
    const auto bytes_on = [&](int threads) {
      const CPUScope scope({.simd = target});
      set_num_threads(threads);
      const Tensor y = call();
      set_num_threads(0);
      const auto* first = static_cast<const std::byte*>(y.data());
      return std::vector(first, first + y.numel() * ElementSize(y.dtype()));
    };
    for (const int threads : {2, 3, 8}) {
      if (bytes_on(threads) != bytes_on(1)) {
        return testing::AssertionFailure() << threads << " threads on " << ToString(target);
      }
    }
  }
  return testing::AssertionSuccess();
}

TEST(NaNBits, OfASumAtAnUnalignedAddress) {
  SKIP_UNLESS_CPU();
  constexpr int64_t kCount = 100'003;
  for (const DataType dtype : {FLOAT32, FLOAT64, COMPLEX64}) {
    const auto filled = [&](Real value) {
      return TensorOf(BroadcastTo(FromValues(dtype, {{value, value}}), {kCount}));
    };
    const Tensor x = filled(kNaN);
    const Tensor y = filled(-kNaN);
    Tensor out = slice(Empty({kCount + 3}, dtype), {0}, {3}, {kCount + 3});
    EXPECT_TRUE(HasTheSameBitsOnAnyThreads([&] { return add(x, y, &out); })) << dtype;
  }
}

TEST(NaNBits, OfGroupNorm) {
  SKIP_UNLESS_CPU();
  for (const DataType dtype : {FLOAT32, FLOAT64}) {
    Array values = RandomValues(dtype, {40, 40, 53});
    const Real specials[] = {kNaN, kInfinity, -kNaN, -kInfinity};
    for (int64_t i = 0; i < values.size(); i += 97) values.set(i, specials[i % 4]);
    const Tensor x = TensorOf(values);
    EXPECT_TRUE(HasTheSameBitsOnAnyThreads([&] { return group_norm(x, 8); })) << dtype;
  }
}

}  // namespace
}  // namespace pten::test
