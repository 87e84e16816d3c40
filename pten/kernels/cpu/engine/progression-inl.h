// The inner loops of `arange` and `linspace`.
#include <hwy/highway.h>

#include "pten/kernels/funcs/progression.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// The index has 32 bits, since only AVX-512 converts vectors of wider ones.
template <class T>
void WriteReals(funcs::Progression<double> values, T* HWY_RESTRICT to, int32_t count) {
  for (int32_t i = 0; i < count; ++i) to[i] = values.At<T>(i);
}

// Integers are exact, so they can be added up in lanes of their own width.
template <class T>
void WriteIntegers(funcs::Progression<uint64_t> values, T* HWY_RESTRICT to, int32_t count) {
  T value = values.At<T>(0);
#pragma GCC unroll 4
  for (int32_t i = 0; i < count; ++i, value += static_cast<T>(values.step)) to[i] = value;
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
