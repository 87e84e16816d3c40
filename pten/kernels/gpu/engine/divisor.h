#pragma once

#include <cuda_runtime.h>

#include <bit>
#include <cstdint>
#include <type_traits>

namespace pten::gpu {

// Division by a number that the host knows, as a multiplication and a shift. A GPU has no divider:
// it spends some twenty instructions on 32 bits, and a subroutine on 64.
//
// With W bits and 2^s >= d, the multiplier 2^W + m is just above 2^(W + s) / d. Its excess is at
// most 1, which adds less than 1 / d to the quotient of any n below 2^W, so the floor is exact.
template <class Index>
class Divisor {
 public:
  struct Result {
    Index quotient;
    Index remainder;
  };

  Divisor() = default;

  // `divisor` is positive.
  explicit Divisor(int64_t divisor)
      : divisor_(static_cast<Index>(divisor)),
        shift_(static_cast<int>(std::bit_width(static_cast<Unsigned>(divisor - 1)))) {
    const Wide excess = (Wide{1} << shift_) - static_cast<Wide>(divisor);
    multiplier_ = static_cast<Unsigned>((excess << kBits) / static_cast<Wide>(divisor) + 1);
  }

  __host__ __device__ Index value() const { return divisor_; }

  // `n` is not negative, so its top bit is free for the sum.
  __device__ Index Quotient(Index n) const {
    const auto bits = static_cast<Unsigned>(n);
    if constexpr (kBits == 32) {
      return static_cast<Index>((__umulhi(bits, multiplier_) + bits) >> shift_);
    } else {
      return static_cast<Index>((__umul64hi(bits, multiplier_) + bits) >> shift_);
    }
  }

  __device__ Result Divide(Index n) const {
    const Index quotient = Quotient(n);
    return {quotient, n - quotient * divisor_};
  }

 private:
  static constexpr int kBits = 8 * sizeof(Index);
  using Unsigned = std::make_unsigned_t<Index>;
  using Wide = std::conditional_t<kBits == 32, uint64_t, __uint128_t>;

  Index divisor_ = 1;
  int shift_ = 0;
  Unsigned multiplier_ = 1;
};

}  // namespace pten::gpu
