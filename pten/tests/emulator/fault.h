#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace pten::emulator {

// Repeated, it is a large finite number in every float type.
inline constexpr int kPoison = 0xf7;

// For what would be undefined on a card. There is nobody to return an error to.
[[noreturn]] inline void Fault(std::string_view reason) {
  fmt::print(stderr, "CUDA emulator: {}\n", reason);
  std::abort();
}

}  // namespace pten::emulator
