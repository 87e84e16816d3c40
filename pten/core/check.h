// Argument checks for the library's own sources. Not installed: it exposes fmt.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string_view>
#include <utility>

#include "pten/core/error.h"

namespace pten {

template <class T>
concept Printable = requires(const T& value) {
  ToString(value);
};

namespace detail {

// Out of line and cold, so that a check costs its caller one branch.
template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void Throw(ErrorCode code,
                                                  fmt::format_string<Args...> format,
                                                  Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace detail

/// Runs `body`, and puts `name` before the message of any Error that it throws.
template <class Body>
decltype(auto) NamingErrors(std::string_view name, Body&& body) {
  try {
    return std::forward<Body>(body)();
  } catch (Error& error) {
    error.set_operator(name);
    throw;
  }
}

}  // namespace pten

// DDim and IntArray are ranges too, but print in their own way.
template <pten::Printable T>
struct fmt::is_range<T, char> : std::false_type {};

template <pten::Printable T>
struct fmt::formatter<T> : fmt::formatter<std::string_view> {
  auto format(const T& value, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(ToString(value), context);
  }
};

/// PT_THROW(kOutOfRange, "axis {} is out of range for rank {}", axis, rank);
#define PT_THROW(code, ...) ::pten::detail::Throw(::pten::ErrorCode::code, __VA_ARGS__)

/// Throws unless `condition` holds. The message gives the argument, its value and the rule.
#define PT_CHECK(condition, code, ...) \
  (__builtin_expect(static_cast<bool>(condition), 1) ? void() : PT_THROW(code, __VA_ARGS__))

namespace pten {

/// Refuses an integer that was cast to the enum but is none of its values.
template <class Enum>
void CheckEnum(const char* name, Enum value) {
  PT_CHECK(IsValid(value), kInvalidArgument, "{} must be one of {}, but is {}", name,
           fmt::join(NamesOf(value), ", "), static_cast<int>(value));
}

}  // namespace pten
