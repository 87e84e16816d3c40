#include "pten/core/ddim.h"

#include "pten/core/check.h"

namespace pten {

void detail::ThrowRankTooLarge(size_t rank) {
  PT_THROW(kInvalidArgument, "rank must be at most {}, but is {}", kMaxRank, rank);
}

void detail::ThrowAxisOutOfRange(int64_t axis, int rank) {
  PT_THROW(kOutOfRange, "axis {} is out of range for a tensor of rank {}", axis, rank);
}

std::string DDim::DebugString() const {
  return fmt::format("[{}]", fmt::join(begin(), end(), ", "));
}

int64_t detail::CheckedProduct(const DDim& dims) {
  int64_t count = 1;
  bool empty = false;
  bool unknown = false;
  for (const int64_t size : dims) {
    if (size > 0) {
      // Checked for empty shapes too, whose strides would overflow just the same.
      PT_CHECK(!__builtin_mul_overflow(count, size, &count), kInvalidArgument,
               "shape {} is too large: its sizes multiply to more than 2^63 - 1", dims);
    } else {
      PT_CHECK(size >= kUnknownDim, kInvalidArgument, "shape {} has the negative size {}", dims,
               size);
      (size == 0 ? empty : unknown) = true;
    }
  }
  if (empty) return 0;
  return unknown ? kUnknownDim : count;
}

}  // namespace pten
