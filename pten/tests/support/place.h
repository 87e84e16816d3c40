// The kernel suites run on the CPU, on a card and on the emulator. They make their tensors here.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "pten/api/all.h"

namespace pten::test {

// Where the operators under test run.
Place TestPlace();
void SetTestPlace(const Place& place);

inline bool TestsGpu() { return TestPlace() != CPUPlace(); }

// Whether the GPU is the emulator.
bool IsEmulated();

// How often the host has waited for the emulator. A card does not tell, so there it stays 0.
int64_t HostWaits();

// `empty`, `full` and `to_tensor`, on TestPlace().
Tensor Empty(const IntArray& shape, DataType dtype = DataType::FLOAT32);
Tensor Full(const IntArray& shape, const Scalar& value, DataType dtype = DataType::FLOAT32);
Tensor OnTestPlace(const Tensor& host);

template <class T>
Tensor ToTensor(const std::vector<T>& values) {
  return OnTestPlace(to_tensor(values));
}
template <class T>
Tensor ToTensor(const std::vector<T>& values, const IntArray& shape) {
  return OnTestPlace(to_tensor(values, shape));
}
template <class T>
Tensor ToTensor(std::initializer_list<T> values) {
  return OnTestPlace(to_tensor(values));
}
template <class T>
Tensor ToTensor(std::initializer_list<T> values, const IntArray& shape) {
  return OnTestPlace(to_tensor(values, shape));
}

// A tensor on the host with the strides and the elements of `tensor`: itself, if it is there.
Tensor OnHost(const Tensor& tensor);

}  // namespace pten::test

// For a test of what only the CPU has, such as threads.
#define SKIP_UNLESS_CPU() \
  if (::pten::test::TestsGpu()) GTEST_SKIP() << "It is about the CPU."
