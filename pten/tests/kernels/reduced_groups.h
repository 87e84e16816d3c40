// For the references of operators along axes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "pten/tests/support/harness.h"

namespace pten::test {

struct AlongAxes {
  DDim shape;
  IntArray axis;
  bool keepdim = false;
};

// The elements that differ only on `axis`, or on any axis if it is empty.
struct ReducedGroups {
  explicit ReducedGroups(const AlongAxes& c) {
    const int rank = c.shape.size();
    DDim collapsed = c.shape;
    for (int a = 0; a < rank; ++a) {
      const auto is_this = [&](int64_t axis) { return axis == a || axis == a - rank; };
      const bool is_reduced = c.axis.empty() || std::ranges::any_of(c.axis, is_this);
      if (is_reduced) collapsed[a] = 1;
      if (!is_reduced || c.keepdim) shape.push_back(collapsed[a]);
    }
    members.resize(static_cast<size_t>(product(shape)));
    for (int64_t i = 0; i < product(c.shape); ++i) {
      DDim index = Unravel(i, c.shape);
      for (int a = 0; a < rank; ++a) index[a] %= collapsed[a];
      members[static_cast<size_t>(Ravel(index, collapsed))].push_back(i);
    }
  }

  DDim shape;                                 // With one element for each group.
  std::vector<std::vector<int64_t>> members;  // Their row-major positions, in order.
};

// Each element is one of `values`.
inline Array DrawnFrom(const Array& values, const DDim& shape) {
  std::minstd_rand random;
  std::vector<int64_t> picks(static_cast<size_t>(product(shape)));
  for (int64_t& pick : picks) pick = static_cast<int64_t>(random()) % values.size();
  return Reshape(Take(values, 0, picks), shape);
}

}  // namespace pten::test
