// From an Array to a Tensor on TestPlace(), and back.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "pten/api/include/tensor.h"
#include "pten/tests/support/array.h"
#include "pten/tests/support/guarded_memory.h"
#include "pten/tests/support/place.h"

namespace pten::test {

// The ways in which the same elements can lie in memory.
enum class Form : uint8_t {
  kContiguous,
  kOffset,          // Contiguous, but not at the start of the allocation.
  kOddUnitStrides,  // Contiguous, with arbitrary strides on the axes of size 1.
  kChannelsLast,    // Axis 1 is innermost: an NCHW shape over NHWC memory.
  kChannelsFirst,   // The last axis comes second: an NHWC shape over NCHW memory.
  kColumnMajor,
  kCropped,         // There is a gap at the end of every axis.
  kStepped,         // Every second element of the last axis.
  kFlipped,         // Every stride is negative.
  kMirrored,        // The last axis runs backwards by 3.
  kBroadcastInner,  // Stride 0 on the last axis.
  kBroadcastOuter,  // Stride 0 on the last axis but one, but three, and so on.
};

inline constexpr std::string_view kFormNames[] = {
    "contiguous",     "offset",       "odd unit strides", "channels last",
    "channels first", "column-major", "cropped",          "stepped",
    "flipped",        "mirrored",     "broadcast inner",  "broadcast outer"};
constexpr EnumNames NamesOf(Form /*tag*/) { return kFormNames; }
using pten::ToString;  // So that argument-dependent lookup finds it for a Form.

constexpr bool IsBroadcast(Form form) { return form >= Form::kBroadcastInner; }

std::vector<Form> AllForms();

// A tensor in guarded memory, whose gaps are poisoned. On a GPU it is a copy of that memory, with
// nothing around it: there the emulator or compute-sanitizer is the guard.
class GuardedTensor {
 public:
  // Its elements are poison too.
  GuardedTensor(const MetaTensor& meta, Form form, Guard guard = Guard::kAfter);

  // Along a broadcast axis, the last of the values stands for all.
  GuardedTensor(const Array& values, Form form, Guard guard = Guard::kAfter);

  const Tensor& tensor() const { return tensor_; }

  // Every byte from the lowest element to the highest.
  std::span<const std::byte> memory() const;

  // Whether all but the elements is still poison. It poisons the elements to find out.
  bool OnlyElementsWereWritten();

 private:
  GuardedTensor(const MetaTensor& meta, const Array* values, Form form, Guard guard);

  Tensor HostBytes() const;

  std::shared_ptr<GuardedBlock> block_;
  Tensor on_host_;
  Tensor device_bytes_;
  Tensor tensor_;
};

// A tensor that owns a copy of `values`.
Tensor TensorOf(const Array& values, Form form = Form::kContiguous);

// The elements of any view.
Array Read(const Tensor& tensor);

// Whether two tensors are views of one allocation.
bool SharesMemory(const Tensor& a, const Tensor& b);

enum class Match : uint8_t {
  kBits,
  kAnyNaN,  // As kBits, but one NaN is as good as another.

  // A finite float may be off by 1e-5 (for float64, 1e-12) of the largest finite magnitude that is
  // expected, and a 16-bit float by one unit in the last place more. The rest is as kAnyNaN.
  kClose,
};

// Compares the dtype, the shape and each element, and names the first that differs.
testing::AssertionResult Holds(const Tensor& tensor, const Array& expected,
                               Match match = Match::kBits);

// The same for a tensor of any dtype, against a list of its elements.
testing::AssertionResult Holds(const Tensor& tensor, const DDim& shape,
                               const std::vector<Number>& values);

}  // namespace pten::test
