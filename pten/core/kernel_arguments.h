// How each type in a kernel's signature is classed, and read from a KernelContext.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include "pten/core/kernel_context.h"
#include "pten/core/macros.h"
#include "pten/core/selected_rows.h"

namespace pten::detail {

enum class Role : uint8_t { kInput, kAttribute, kOutput };

/// Throws unless `tensor` is non-null and of `kind`.
PT_API void CheckBoxedTensor(const TensorBase* tensor, TensorKind kind);
PT_API void CheckBoxedSingle(size_t count);

template <class T, class Base>
T* UnboxTensor(Base* tensor) {
  constexpr bool kIsDense = std::is_same_v<const T, const DenseTensor>;
  CheckBoxedTensor(tensor, kIsDense ? TensorKind::kDense : TensorKind::kSelectedRows);
  return static_cast<T*>(tensor);
}

template <class Base>
Base* OnlyTensor(const std::vector<Base*>& list) {
  CheckBoxedSingle(list.size());
  return list[0];
}

template <class T>
using IfTensor = std::enable_if_t<std::is_base_of_v<TensorBase, T>>;

/// `T` is a parameter type without its `const&`. Whatever is not a tensor is an attribute.
template <class T, class = void>
struct KernelArgument {
  static constexpr Role kRole = Role::kAttribute;
  static T Unbox(const KernelContext& context, size_t i) { return context.attributes()[i].to<T>(); }
};

template <class T>
struct KernelArgument<T, IfTensor<T>> {
  static constexpr Role kRole = Role::kInput;
  static const T& Unbox(const KernelContext& context, size_t i) {
    return *UnboxTensor<const T>(OnlyTensor(context.inputs()[i]));
  }
};

template <class T>
struct KernelArgument<std::optional<T>, IfTensor<T>> {
  static constexpr Role kRole = Role::kInput;
  static std::optional<T> Unbox(const KernelContext& context, size_t i) {
    if (OnlyTensor(context.inputs()[i]) == nullptr) return std::nullopt;
    return KernelArgument<T>::Unbox(context, i);
  }
};

template <class T>
struct KernelArgument<T*, IfTensor<T>> {
  static_assert(!std::is_const_v<T>, "a kernel takes an input by const reference");
  static constexpr Role kRole = Role::kOutput;
  static T* Unbox(const KernelContext& context, size_t i) {
    return UnboxTensor<T>(OnlyTensor(context.outputs()[i]));
  }
};

/// A list of const tensors is an input, and a list of mutable ones is an output.
template <class T>
struct KernelArgument<std::vector<T*>, IfTensor<T>> {
  static constexpr Role kRole = std::is_const_v<T> ? Role::kInput : Role::kOutput;
  static std::vector<T*> Unbox(const KernelContext& context, size_t i) {
    std::vector<T*> list;
    if constexpr (kRole == Role::kInput) {
      for (const TensorBase* tensor : context.inputs()[i]) list.push_back(UnboxTensor<T>(tensor));
    } else {
      for (TensorBase* tensor : context.outputs()[i]) list.push_back(UnboxTensor<T>(tensor));
    }
    return list;
  }
};

/// How many of the first `count` of `Args` have `role`.
template <class... Args>
constexpr size_t CountRole(Role role, size_t count = sizeof...(Args)) {
  size_t position = 0;
  size_t matches = 0;
  ((matches += position++ < count && KernelArgument<std::decay_t<Args>>::kRole == role ? 1 : 0),
   ...);
  return matches;
}

}  // namespace pten::detail
