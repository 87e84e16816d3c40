#pragma once

#include <compare>
#include <cstdint>

namespace pten::funcs {

// One row of the `entries` of ops::add_n_rows.
struct RowEntry {
  int64_t row;     // Of the result.
  int64_t source;  // Counted through the rows of all the sparse inputs.

  auto operator<=>(const RowEntry&) const = default;
};

}  // namespace pten::funcs
