#pragma once

#include <cstdint>
#include <string_view>

#include "pten/core/to_string.h"

namespace pten {

/// What `pad` puts in a margin. The examples are for "a b c".
enum class PadMode : uint8_t {
  kConstant,   ///< v v | a b c | v v
  kReflect,    ///< c b | a b c | b a, so a margin must be narrower than its axis.
  kReplicate,  ///< a a | a b c | c c
  kCircular,   ///< b c | a b c | a b
};

inline constexpr std::string_view kPadModeNames[] = {"constant", "reflect", "replicate",
                                                     "circular"};
constexpr EnumNames NamesOf(PadMode /*tag*/) { return kPadModeNames; }

}  // namespace pten
