#include "pten/core/scalar.h"

#include <absl/strings/numbers.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "pten/core/check.h"

namespace pten {
namespace {

Scalar Parse(const std::string& text) {
  if (int64_t value = 0; absl::SimpleAtoi(text, &value)) return value;
  if (uint64_t value = 0; absl::SimpleAtoi(text, &value)) return value;
  if (double value = 0; absl::SimpleAtod(text, &value)) return value;
  PT_THROW(kInvalidArgument, "\"{}\" is not a number", text);
}

// 0.1 in float16 is 0.0999755859375, but "0.1" is enough to identify it.
template <class T>
std::string ShortestText(T value) {
  for (int digits = 1; digits <= std::numeric_limits<T>::max_digits10; ++digits) {
    float rounded = 0;
    const std::string text = fmt::format("{:.{}g}", float{value}, digits);
    const bool is_whole = std::trunc(value) == value && std::abs(value) < 1e5F;
    if (!is_whole && absl::SimpleAtof(text, &rounded) && T(rounded) == value) {
      return fmt::to_string(rounded);
    }
  }
  return fmt::to_string(float{value});
}

}  // namespace

Scalar::Scalar(const std::string& text) : Scalar(Parse(text)) {}

Scalar::Scalar(const char* text) : Scalar(Parse(text != nullptr ? text : "")) {}

bool Scalar::FitsIn(DataType dtype) const {
  return VisitDataType(dtype, [&]<class T>(TypeTag<T>) {
    if constexpr (kIsComplex<T> || std::is_same_v<T, bool>) {
      return true;
    } else if constexpr (!std::is_integral_v<T>) {
      return number_.imag == 0;
    } else {
      if (dtype_ == DataType::UINT64) return std::in_range<T>(to<uint64_t>());
      if (!IsFloating(dtype_) && !IsComplex(dtype_)) return std::in_range<T>(integer_);
      const double whole = std::trunc(number_.real);
      return number_.imag == 0 && whole >= static_cast<double>(std::numeric_limits<T>::min()) &&
             whole < std::ldexp(1.0, std::numeric_limits<T>::digits);
    }
  });
}

std::string Scalar::DebugString() const {
  return VisitDataType(dtype_, [&]<class T>(TypeTag<T>) {
    const T value = to<T>();
    if constexpr (kIsComplex<T>) {
      return fmt::format("({}{:+}j)", value.real, value.imag);
    } else if constexpr (kIsHalf<T>) {
      return ShortestText(value);
    } else {
      return fmt::format("{}", value);
    }
  });
}

Scalar LoadScalar(const void* address, DataType dtype) {
  return VisitDataType(dtype, [&]<class T>(TypeTag<T>) {
    std::conditional_t<std::is_same_v<T, bool>, uint8_t, T> stored;
    std::memcpy(&stored, address, sizeof(stored));
    return Scalar(Convert<T>(stored));
  });
}

}  // namespace pten
