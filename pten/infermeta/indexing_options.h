#pragma once

#include <cstdint>
#include <string_view>

#include "pten/core/to_string.h"

namespace pten {

/// How `put_along_axis` combines the values for one element.
enum class PutReduce : uint8_t {
  kAssign,  ///< The last one wins.
  kAdd,
  kMul,
  kMultiply,  ///< Another name for kMul.
  kMean,      ///< That of integers is rounded down.
  kAmin,      ///< NaN if any is, as for kAmax.
  kAmax,
};

inline constexpr std::string_view kPutReduceNames[] = {"assign", "add",  "mul", "multiply",
                                                       "mean",   "amin", "amax"};
constexpr EnumNames NamesOf(PutReduce /*tag*/) { return kPutReduceNames; }

}  // namespace pten
