// The op, input and attribute names of Paddle's saved programs.
#pragma once

#include <span>
#include <string_view>

#include "pten/api/lib/translation.h"

namespace pten::api {

struct PaddleOp {
  std::string_view name;
  std::string_view native_name;
  void (*translate)(Translation& call);
};

std::span<const PaddleOp> PaddleOps();

// Attributes that Paddle saves with its ops, and that do not affect a result.
std::span<const std::string_view> PaddleBookkeeping();

}  // namespace pten::api
