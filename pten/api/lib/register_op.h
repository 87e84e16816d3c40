// PT_REGISTER_OP(name) stands under the definition of an API function. It checks the function's
// declaration against `ops::name` at compile time, and makes the operator callable by name.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "pten/api/include/elementwise.h"
#include "pten/api/lib/call.h"
#include "pten/api/lib/op_registry.h"
#include "pten/core/kernel_registry.h"

// The lambda can be called with just those arguments that the function can, defaults considered.
#define PT_REGISTER_OP(name)                                                                  \
  PT_DETAIL_REGISTRAR static void RegisterOp_##name() {                                       \
    const auto call = [](const auto&... args) -> decltype(API::name(args...)) { return {}; }; \
    ::pten::api::Binder<ops::name>::Register<decltype(API::name), decltype(call)>(#name);     \
  }                                                                                           \
  static_assert(true)

namespace pten::api {

// The argument for `parameter`, else its default. Throws if it has none.
Attribute AttributeFor(const Arg& parameter, const NativeArguments& arguments);
Positions PositionsFor(const Arg& parameter, const NativeArguments& arguments, bool is_list);

// How a parameter of type `T` in the infermeta function is described, stored and passed on.
template <class Op, class T>
class Parameter {
 public:
  using ApiType = T;

  static void Describe(const Arg& arg, OpInfo* info) { info->attributes.push_back(arg.name); }

  Parameter(const Arg& arg, const NativeArguments& arguments)
      : value_(Read<std::decay_t<T>>(arg.name, AttributeFor(arg, arguments))) {}

  const auto& From(auto /*inputs*/) const { return value_; }

 private:
  std::decay_t<T> value_;
};

// An options struct, whose fields are attributes of their own.
template <class Op, class Options>
requires requires(Options options) {
  Op::VisitOptions(options, [](auto, auto&) {});
}
class Parameter<Op, const Options&> {
 public:
  using ApiType = const Options&;

  static void Describe(const Arg& /*arg*/, OpInfo* info) {
    Options options;
    Op::VisitOptions(options,
                     [&](std::string_view name, auto&) { info->attributes.push_back(name); });
  }

  Parameter(const Arg& /*arg*/, const NativeArguments& arguments) {
    Op::VisitOptions(options_, [&]<class Field>(std::string_view name, Field& field) {
      const auto given = arguments.attributes.find(name);
      if (given != arguments.attributes.end()) field = Read<Field>(name, given->second);
    });
  }

  const Options& From(auto /*inputs*/) const { return options_; }

 private:
  Options options_;
};

template <class Op>
class Parameter<Op, const MetaTensor&> {
 public:
  using ApiType = const Tensor&;

  static void Describe(const Arg& arg, OpInfo* info) { info->inputs.push_back(arg.name); }

  Parameter(const Arg& arg, const NativeArguments& arguments)
      : position_(PositionsFor(arg, arguments, /*is_list=*/false).first) {}

  const auto& From(auto inputs) const { return inputs[position_]; }

 private:
  size_t position_;
};

template <class Op>
class Parameter<Op, const std::vector<const MetaTensor*>&> {
 public:
  using ApiType = const std::vector<Tensor>&;

  static void Describe(const Arg& arg, OpInfo* info) { info->inputs.push_back(arg.name); }

  Parameter(const Arg& arg, const NativeArguments& arguments)
      : positions_(PositionsFor(arg, arguments, /*is_list=*/true)) {}

  std::vector<Tensor> From(std::span<const Tensor> inputs) const {
    const auto mine = inputs.subspan(positions_.first, positions_.count);
    return {mine.begin(), mine.end()};
  }
  std::vector<const MetaTensor*> From(std::span<const MetaTensor> inputs) const {
    std::vector<const MetaTensor*> mine(positions_.count);
    for (size_t i = 0; i < mine.size(); ++i) mine[i] = &inputs[positions_.first + i];
    return mine;
  }

 private:
  Positions positions_;
};

template <class... Types>
std::tuple<Types...> ParametersOf(void (*infer_meta)(Types...));

// The parameter types of `Op`. The last is the output.
template <class Op>
using ParameterTypes = decltype(ParametersOf(Op::InferMeta));

template <class Op, class = std::make_index_sequence<std::tuple_size_v<ParameterTypes<Op>> - 1>>
class Binder;

template <class Op, size_t... kIndex>
class Binder<Op, std::index_sequence<kIndex...>> final : public BoundOp {
 public:
  template <class Declaration, class Caller>
  static void Register(const char* name) {
    constexpr bool kTakesOut = std::is_same_v<Declaration, Tensor(ApiType<kIndex>..., Tensor*)>;
    static_assert(kTakesOut || std::is_same_v<Declaration, Tensor(ApiType<kIndex>...)>,
                  "the API function's parameters are not those of its infermeta function");
    static_assert(!(kTakesOut && kIsView), "an operator that returns a view cannot take `out`");
    static_assert(std::size(Op::kArguments) == sizeof...(kIndex),
                  "kArguments must name each parameter");
    static_assert(
        ((HasDefault(kIndex) == Accepts<Caller>(std::make_index_sequence<kIndex>())) && ...),
        "the API function and kArguments must give defaults to the same parameters");

    OpInfo& info = Operators()[name];
    (At<kIndex>::Describe(Op::kArguments[kIndex], &info), ...);
    info.bind = [](const NativeArguments& arguments) -> std::unique_ptr<BoundOp> {
      return std::make_unique<Binder>(arguments);
    };
  }

  explicit Binder(const NativeArguments& arguments)
      : parameters_{At<kIndex>(Op::kArguments[kIndex], arguments)...} {}

  MetaTensor Infer(std::span<const MetaTensor> inputs) const override {
    MetaTensor out;
    Op::InferMeta(std::get<kIndex>(parameters_).From(inputs)..., &out);
    return out;
  }

  Tensor Run(std::span<const Tensor> inputs, Tensor* out) const override {
    Tensor result =
        Call<Op>(kIsView ? nullptr : out, std::get<kIndex>(parameters_).From(inputs)...);
    return kIsView && out != nullptr ? assign(result, out) : result;
  }

 private:
  static constexpr bool kIsView = Op::kAliasing == Aliasing::kView;

  template <size_t kAt>
  using At = Parameter<Op, std::tuple_element_t<kAt, ParameterTypes<Op>>>;
  template <size_t kAt>
  using ApiType = typename At<kAt>::ApiType;

  static constexpr bool HasDefault(size_t index) {
    return !std::holds_alternative<Arg::Required>(Op::kArguments[index].default_value);
  }
  template <class Caller, size_t... kGiven>
  static constexpr bool Accepts(std::index_sequence<kGiven...> /*given*/) {
    return std::is_invocable_v<Caller, ApiType<kGiven>...>;
  }

  std::tuple<At<kIndex>...> parameters_;
};

}  // namespace pten::api
