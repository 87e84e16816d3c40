// The code of a call is instantiated for an operator's protocol, not for the operator. So those
// that inherit all of their descriptor, as the elementwise ones do, share one copy.
#pragma once

#include <cstddef>

#include "pten/core/operator.h"

namespace pten::api {

template <auto kInfer, const auto& kArgumentList, const auto& kOutputList, size_t kReturnedCount,
          KeyDataType kKey, auto kPromote, Aliasing kAliases>
struct Protocol {
  static constexpr auto InferMeta = kInfer;
  static constexpr const auto& kArguments = kArgumentList;
  static constexpr const auto& kOutputs = kOutputList;
  static constexpr size_t kReturned = kReturnedCount;
  static constexpr KeyDataType kKeyDataType = kKey;
  static constexpr auto Promote = kPromote;
  static constexpr Aliasing kAliasing = kAliases;
};

template <class Op>
using ProtocolOf = Protocol<Op::InferMeta, Op::kArguments, Op::kOutputs, Op::kReturned,
                            Op::kKeyDataType, Op::Promote, Op::kAliasing>;

}  // namespace pten::api
