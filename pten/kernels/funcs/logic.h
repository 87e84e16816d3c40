// Orderings and other questions about elements, as functors that the compiler can vectorise.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "pten/kernels/funcs/elementwise.h"

namespace pten::funcs {

struct Less {
  template <class T>
  PT_HOST_DEVICE bool operator()(T x, T y) const {
    return x < y;
  }
};

struct LessEqual {
  template <class T>
  PT_HOST_DEVICE bool operator()(T x, T y) const {
    return x <= y;
  }
};

struct LogicalOr : TestsForZero {
  template <class T>
  PT_HOST_DEVICE bool operator()(T x, T y) const {
    const bool first = x != T(0);
    const bool second = y != T(0);
    return first | second;
  }
};

struct LogicalXor : TestsForZero {
  template <class T>
  PT_HOST_DEVICE bool operator()(T x, T y) const {
    return (x != T(0)) != (y != T(0));
  }
};

struct IsNan {
  template <class T>
  PT_HOST_DEVICE bool operator()(T x) const {
    return x != x;  // NOLINT(misc-redundant-expression): it also serves complex numbers.
  }
};

struct IsInf {
  template <class T>
  PT_HOST_DEVICE bool operator()(T x) const {
    if constexpr (kIsComplex<T>) {
      return LogicalOr()((*this)(x.real), (*this)(x.imag));
    } else {
      return std::fabs(x) == std::numeric_limits<T>::infinity();
    }
  }
};

struct IsFinite {
  template <class T>
  PT_HOST_DEVICE bool operator()(T x) const {
    if constexpr (kIsComplex<T>) {
      return LogicalAnd()((*this)(x.real), (*this)(x.imag));
    } else {
      return std::fabs(x) < std::numeric_limits<T>::infinity();
    }
  }
};

// What those three say of an integer.
template <bool kAnswer>
struct Always : TestsForZero {
  template <class T>
  PT_HOST_DEVICE bool operator()(T /*x*/) const {
    return kAnswer;
  }
};

}  // namespace pten::funcs
