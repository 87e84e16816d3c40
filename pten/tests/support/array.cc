#include "pten/tests/support/array.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>
#include <random>
#include <utility>

namespace pten::test {
namespace {

static_assert(std::numeric_limits<Real>::digits >= 64, "Real must hold any 64-bit integer");

// A 16-bit float, by the definitions of IEEE 754 rather than by shifting bits.
struct HalfFormat {
  int steps;         // The numbers between two powers of 2.
  int min_exponent;  // Of a normal number.

  int infinity() const { return 0x8000 - steps; }

  Real Decode(uint16_t bits) const {
    const int code = bits & 0x7fff;
    const int binade = std::max(code / steps - 1, 0);
    Real magnitude =
        std::ldexp(static_cast<double>(code - binade * steps) / steps, min_exponent + binade);
    if (code == infinity()) magnitude = kInfinity;
    if (code > infinity()) magnitude = kNaN;
    return bits == code ? magnitude : -magnitude;
  }

  uint16_t Encode(Real value) const {
    int code = std::isnan(value) ? 0x7fff : infinity();
    if (std::isfinite(value)) {
      const int exponent = std::max(std::ilogb(value), min_exponent);
      const auto step = static_cast<int>(std::rint(std::ldexp(std::abs(value), -exponent) * steps));
      code = std::min((exponent - min_exponent) * steps + step, infinity());
    }
    return static_cast<uint16_t>(std::signbit(value) ? code | 0x8000 : code);
  }
};

template <class T>
constexpr HalfFormat kFormat =
    std::is_same_v<T, float16> ? HalfFormat{1024, -14} : HalfFormat{128, -126};

template <class T>
Number Decode(T element) {
  if constexpr (kIsHalf<T>) {
    return kFormat<T>.Decode(element.x);
  } else if constexpr (kIsComplex<T>) {
    return {element.real, element.imag};
  } else {
    return static_cast<Real>(element);
  }
}

template <class T>
T Encode(Number value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value != Real{0};
  } else if constexpr (std::is_integral_v<T>) {
    const Real magnitude = std::abs(value.real());
    const auto low_bits =
        static_cast<uint64_t>(magnitude < 0x1p64L ? magnitude : std::fmod(magnitude, 0x1p64L));
    return static_cast<T>(value.real() < 0 ? -low_bits : low_bits);
  } else if constexpr (kIsHalf<T>) {
    return T::FromBits(kFormat<T>.Encode(value.real()));
  } else if constexpr (kIsComplex<T>) {
    using Part = typename T::value_type;
    return {static_cast<Part>(value.real()), static_cast<Part>(value.imag())};
  } else {
    return static_cast<T>(value.real());
  }
}

int64_t Count(const int64_t* first, const int64_t* last) {
  return std::accumulate(first, last, int64_t{1}, std::multiplies());
}

// The bytes that one index of `axis` covers.
int64_t BytesPerIndex(const Array& x, int axis) {
  return Count(x.shape.begin() + axis + 1, x.shape.end()) * x.element_size();
}

}  // namespace

Array::Array(DataType element_type, const DDim& dims)
    : dtype(element_type),
      shape(dims),
      bytes(static_cast<size_t>(Count(dims.begin(), dims.end()) * element_size())) {}

Number Array::get(int64_t i) const {
  if (dtype == DataType::BOOL) return *at(i) == std::byte{0} ? 0 : 1;
  return VisitDataType(dtype, [&]<class T>(TypeTag<T>) {
    T element;
    std::memcpy(&element, at(i), sizeof(T));
    return Decode(element);
  });
}

void Array::set(int64_t i, Number value) {
  VisitDataType(dtype, [&]<class T>(TypeTag<T>) {
    const T element = Encode<T>(value);
    std::memcpy(at(i), &element, sizeof(T));
  });
}

std::string Array::Describe(int64_t i) const {
  std::string text = fmt::format("{:.20g}", get(i).real());
  if (IsComplex(dtype)) text += fmt::format("{:+.20g}j", get(i).imag());
  text += " (0x";
  for (const std::byte* byte = at(i + 1); byte != at(i);) {
    text += fmt::format("{:02x}", std::to_integer<int>(*--byte));
  }
  return text + ")";
}

Array FromValues(DataType dtype, const std::vector<Number>& values) {
  Array x(dtype, {std::ssize(values)});
  for (int64_t i = 0; const Number& value : values) x.set(i++, value);
  return x;
}

Array Arange(DataType dtype, const DDim& shape) {
  Array x(dtype, shape);
  for (int64_t i = 0; i < x.size(); ++i) x.set(i, static_cast<Real>(i));
  return x;
}

Array RandomBits(DataType dtype, const DDim& shape, uint64_t seed) {
  Array x(dtype, shape);
  std::mt19937_64 random(seed);
  for (size_t i = 0; i < x.bytes.size(); i += sizeof(uint64_t)) {
    const uint64_t bits = random();
    std::memcpy(&x.bytes[i], &bits, std::min(sizeof(bits), x.bytes.size() - i));
  }
  return x;
}

Array RandomValues(DataType dtype, const DDim& shape, uint64_t seed) {
  Array x = RandomBits(dtype, shape, seed);
  if (IsInteger(dtype)) return x;
  std::mt19937_64 random(~seed);
  const auto next = [&] { return static_cast<Real>(random() >> 10) * 0x1p-46L - 128; };
  for (int64_t i = 0; i < x.size(); ++i) {
    const Number value = {next(), next()};
    if (dtype != DataType::BOOL) {
      x.set(i, value);
    } else if (value.real() < 0) {
      x.set(i, 0);
    }
  }
  return x;
}

Array SpecialValues(DataType dtype) {
  const bool has_fractions = IsFloating(dtype) || IsComplex(dtype);
  std::vector<Real> magnitudes = {0, 1, 2, 65504, 65519, 65520};
  for (const int bits : {7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64}) {
    const Real power = std::ldexp(Real{1}, bits);
    magnitudes.insert(magnitudes.end(), {power - 1, power, power + 1, power + 3});
    if (has_fractions) {  // The float32 and the float64 just below.
      magnitudes.insert(magnitudes.end(), {power * (1 - 0x1p-24L), power * (1 - 0x1p-53L)});
    }
  }
  if (has_fractions) {
    magnitudes.insert(magnitudes.end(),
                      {0.5, 1.5, 2.5, 0x1p-14, 0x1p-24, 0x1p-25, 0x1p-126, 0x1p-133, 0x1p-149,
                       0x1p-1074, 0x1.fep127, std::numeric_limits<float>::max(),
                       std::numeric_limits<double>::max(), kInfinity, kNaN});
  }
  std::vector<Number> values;
  for (const Real magnitude : magnitudes) values.insert(values.end(), {magnitude, -magnitude});
  if (IsComplex(dtype)) values.insert(values.end(), {{0, 1}, {0, kNaN}, {1, -kInfinity}});
  return FromValues(dtype, values);
}

Array Reshape(Array x, const DDim& shape) {
  x.shape = shape;
  return x;
}

Array Take(const Array& x, int axis, const std::vector<int64_t>& indices) {
  DDim shape = x.shape;
  shape[axis] = std::ssize(indices);
  Array out(x.dtype, shape);
  const int64_t run = BytesPerIndex(x, axis);
  const std::byte* from = x.at(0);
  for (std::byte *to = out.at(0), *end = out.at(out.size()); to != end;
       from += x.shape[axis] * run) {
    for (const int64_t index : indices) to = std::copy_n(from + index * run, run, to);
  }
  return out;
}

Array BroadcastTo(const Array& x, const DDim& shape) {
  DDim padded = DDim::Filled(shape.size() - x.shape.size(), 1);
  for (const int64_t size : x.shape) padded.push_back(size);
  Array out = Reshape(x, padded);
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (padded[axis] == shape[axis]) continue;
    out = Take(out, axis, std::vector<int64_t>(static_cast<size_t>(shape[axis]), 0));
  }
  return out;
}

Array Concatenate(const Arrays& parts, int axis) {
  DDim shape = parts[0].shape;
  shape[axis] = 0;
  for (const Array& part : parts) shape[axis] += part.shape[axis];
  Array out(parts[0].dtype, shape);
  std::byte* to = out.at(0);
  for (int64_t outer = 0; outer < Count(shape.begin(), shape.begin() + axis); ++outer) {
    for (const Array& part : parts) {
      const int64_t run = part.shape[axis] * BytesPerIndex(part, axis);
      to = std::copy_n(part.at(0) + outer * run, run, to);
    }
  }
  return out;
}

Array AsType(const Array& x, DataType dtype) {
  Array y(dtype, x.shape);
  for (int64_t i = 0; i < x.size(); ++i) y.set(i, x.get(i));
  return y;
}

// Real is too narrow for some sums of 64-bit numbers, so those take care.
Array Sum(const Array& x, const Array& y) {
  Array sum(x.dtype, x.shape);
  for (int64_t i = 0; i < x.size(); ++i) {
    const Number a = x.get(i);
    const Number b = y.get(i);
    if (x.dtype == DataType::FLOAT64 || x.dtype == DataType::COMPLEX128) {
      sum.set(i, std::complex<double>(a) + std::complex<double>(b));
    } else if (x.dtype == DataType::UINT64) {
      sum.set(i, a - 0x1p64L + b);
    } else {
      sum.set(i, a + b);
    }
  }
  return sum;
}

DDim Unravel(int64_t i, const DDim& shape) {
  DDim index = shape;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    index[axis] = std::exchange(i, i / shape[axis]) % shape[axis];
  }
  return index;
}

int64_t Ravel(const DDim& index, const DDim& shape) {
  int64_t i = 0;
  for (int axis = 0; axis < shape.size(); ++axis) i = i * shape[axis] + index[axis];
  return i;
}

}  // namespace pten::test
