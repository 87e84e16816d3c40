#pragma once

#include <string_view>
#include <type_traits>

#include "pten/core/data_type.h"
#include "pten/core/kernel.h"
#include "pten/core/kernel_factory.h"
#include "pten/core/macros.h"
#include "pten/core/operator.h"

/// Registers `function<T, Context>` for each listed type or TypeList. It stands at global scope,
/// and is followed by a body, often empty, that sees `kernel_key` and `kernel`:
///
///   PT_REGISTER_KERNEL(add, CPU, ALL_LAYOUT, pten::AddKernel, int, pten::FloatTypes) {
///     kernel->AcceptStrides();
///   }
///
/// If `pten::ops::name` describes the operator, a kernel with another signature does not compile.
/// A duplicate key throws while the program or library is loaded, which ends the process with the
/// message. Kernels are never removed, so a library that registers some must stay loaded.
#define PT_REGISTER_KERNEL(name, backend, layout, function, ...)                               \
  PT_DETAIL_REGISTER_KERNEL(PT_CONCAT(PtKernel_##name##_, __COUNTER__), name, backend, layout, \
                            (&function<T, Context>), __VA_ARGS__)

/// The same for `function<Context>`, a kernel that only moves data and so serves every dtype.
#define PT_REGISTER_KERNEL_FOR_ALL_DTYPES(name, backend, layout, function)                     \
  PT_DETAIL_REGISTER_KERNEL(PT_CONCAT(PtKernel_##name##_, __COUNTER__), name, backend, layout, \
                            (&function<Context>), ::pten::AllTypes)

/// phi's spelling.
#define PD_REGISTER_KERNEL PT_REGISTER_KERNEL

// The library's own registrations run before a user's static initialisers, even in a static link.
#ifdef PTEN_BUILDING_LIBRARY
#define PT_DETAIL_REGISTRAR __attribute__((constructor(1000)))
#else
#define PT_DETAIL_REGISTRAR __attribute__((constructor))
#endif

#define PT_DETAIL_REGISTER_KERNEL(Site, name, backend, layout, address, ...)                 \
  namespace pten::ops {                                                                      \
  struct name;                                                                               \
  }                                                                                          \
  namespace {                                                                                \
  struct Site {                                                                              \
    using Op = ::pten::ops::name;                                                            \
    using Context = ::pten::backend##Context;                                                \
    template <class T>                                                                       \
    static constexpr auto kFunction = address;                                               \
    static void Configure(const ::pten::KernelKey& kernel_key, ::pten::Kernel* kernel);      \
  };                                                                                         \
  PT_DETAIL_REGISTRAR void PT_CONCAT(Register, Site)() {                                     \
    ::pten::detail::RegisterKernels<Site>(#name, ::pten::Backend::backend,                   \
                                          ::pten::DataLayout::layout,                        \
                                          ::pten::TypeTag<::pten::TypeList<__VA_ARGS__>>()); \
  }                                                                                          \
  }                                                                                          \
  void Site::Configure([[maybe_unused]] const ::pten::KernelKey& kernel_key,                 \
                       [[maybe_unused]] ::pten::Kernel* kernel)

namespace pten::detail {

// Keyed by the registration site, as an operator may be described in one file and not in another.
template <class Site, class = void>
inline constexpr bool kHasDescriptor = false;
template <class Site>
inline constexpr bool kHasDescriptor<Site, std::void_t<decltype(Site::Op::InferMeta)>> = true;

template <class Expected, class Actual>
constexpr void CheckKernelSignature() {
  static_assert(std::is_same_v<Expected, Actual>,
                "the kernel's signature does not match its operator");
}

// Not inline, as there are thousands of kernels.
PT_API void RegisterKernel(std::string_view name, KernelKey key, Kernel (*make)(const KernelKey&),
                           void (*configure)(const KernelKey&, Kernel*));

template <class Site, class T>
void RegisterKernels(std::string_view name, Backend backend, DataLayout layout,
                     TypeTag<T> /*type*/) {
  constexpr auto kFunction = Site::template kFunction<T>;
  if constexpr (kHasDescriptor<Site>) {
    CheckKernelSignature<KernelSignature<typename Site::Op, typename Site::Context>*,
                         std::remove_const_t<decltype(kFunction)>>();
  }
  RegisterKernel(name, {backend, layout, DataTypeOf<T>()}, Kernel::Make<kFunction>,
                 Site::Configure);
}

template <class Site, class... T>
void RegisterKernels(std::string_view name, Backend backend, DataLayout layout,
                     TypeTag<TypeList<T...>> /*types*/) {
  (RegisterKernels<Site>(name, backend, layout, TypeTag<T>()), ...);
}

}  // namespace pten::detail
