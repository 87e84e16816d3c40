#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace pten::cpu {

// For each byte, the positions of its set bits, and then of the others, lowest first.
alignas(32) inline constexpr auto kSetBits = [] {
  std::array<std::array<int32_t, 8>, 256> table = {};
  for (size_t byte = 0; byte < table.size(); ++byte) {
    size_t count = 0;
    for (const size_t wanted : {1, 0}) {
      for (int32_t bit = 0; bit < 8; ++bit) {
        if ((byte >> bit & 1) == wanted) table[byte][count++] = bit;
      }
    }
  }
  return table;
}();

}  // namespace pten::cpu
