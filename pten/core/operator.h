// Operator descriptors. Each is a struct in `pten::ops`, named as its API function:
//
//   struct cast : Operator {
//     static constexpr auto InferMeta = CastInferMeta;
//     static constexpr Arg kArguments[] = {{"x"}, {"dtype"}};
//   };
//
// An operator has one parameter list. The infermeta function states it, with MetaTensor; the
// kernels must repeat it with DenseTensor and the API function with Tensor, or they do not compile.
#pragma once

#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include "pten/core/dense_tensor.h"
#include "pten/core/device_context.h"
#include "pten/core/meta_tensor.h"

namespace pten {

/// The name of a parameter, and its default if it has one.
struct Arg {
  struct Required {};
  struct Empty {};  ///< An empty list, or an options struct with all its defaults.

  std::string_view name;
  std::variant<Required, Empty, bool, int, double, const char*> default_value = Required{};
};

/// Where the dtype in the kernel key comes from.
enum class KeyDataType : uint8_t {
  kFirstInput,
  kOutput,  ///< Any inputs are cast to it first, which is how operands are promoted.
};

/// How the result relates to the memory of the inputs.
enum class Aliasing : uint8_t {
  kNone,
  kElementwise,  ///< An element depends on the inputs at its own index, so it can replace one.
  kView,         ///< It may share the first input's memory, so the caller cannot supply it.
};

/// The base of every descriptor, which overrides what differs.
struct Operator {
  static constexpr KeyDataType kKeyDataType = KeyDataType::kFirstInput;
  static constexpr Aliasing kAliasing = Aliasing::kNone;
};

namespace detail {

template <class T>
struct KernelParameter : TypeTag<T> {};
template <>
struct KernelParameter<const MetaTensor&> : TypeTag<const DenseTensor&> {};
template <>
struct KernelParameter<const std::vector<const MetaTensor*>&>
    : TypeTag<const std::vector<const DenseTensor*>&> {};
template <>
struct KernelParameter<MetaTensor*> : TypeTag<DenseTensor*> {};

template <class Context, class... Args>
TypeTag<void(const Context&, typename KernelParameter<Args>::type...)> KernelSignatureFor(
    void (*infer_meta)(Args...));

}  // namespace detail

/// The function type of the kernels of `Op`.
template <class Op, class Context = DeviceContext>
using KernelSignature = typename decltype(detail::KernelSignatureFor<Context>(Op::InferMeta))::type;

}  // namespace pten
