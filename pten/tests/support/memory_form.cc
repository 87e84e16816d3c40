#include "pten/tests/support/memory_form.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "pten/api/include/creation.h"
#include "pten/core/check.h"

namespace pten::test {
namespace {

// Odd, so that the elements are not aligned to any vector.
constexpr int64_t kOffsetElements = 3;

// Outermost first.
DDim AxisOrder(Form form, int rank) {
  DDim order = DDim::Filled(rank, 0);
  std::iota(order.begin(), order.end(), 0);
  if (form == Form::kColumnMajor) std::reverse(order.begin(), order.end());
  if (rank < 3) return order;
  if (form == Form::kChannelsLast) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  if (form == Form::kChannelsFirst) std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return order;
}

// `from_end` is 0 for the last axis.
int64_t StepOf(Form form, int from_end) {
  if (form == Form::kFlipped) return -1;
  if (form == Form::kBroadcastOuter) return from_end % 2 == 0 ? 1 : 0;
  if (from_end > 0) return 1;
  if (form == Form::kStepped) return 2;
  if (form == Form::kMirrored) return -3;
  return form == Form::kBroadcastInner ? 0 : 1;
}

DDim StridesOf(Form form, const DDim& shape) {
  const DDim order = AxisOrder(form, shape.size());
  DDim strides = shape;
  int64_t inner = 1;
  for (int from_end = 0; from_end < shape.size(); ++from_end) {
    const auto axis = static_cast<int>(order[shape.size() - 1 - from_end]);
    const int64_t step = StepOf(form, from_end);
    strides[axis] = inner * step;
    inner *= std::max<int64_t>(shape[axis] * std::abs(step), 1);
    if (form == Form::kCropped) ++inner;
    if (form == Form::kOddUnitStrides && shape[axis] == 1) {
      strides[axis] = from_end % 2 == 0 ? INT64_MAX : -7;
    }
  }
  return strides;
}

// Calls `visit(address, bytes)` on each run of adjacent elements, in row-major order.
template <class Visitor>
void ForEachRun(const Tensor& tensor, const Visitor& visit) {
  if (tensor.numel() == 0) return;
  const DDim& shape = tensor.dims();
  const DDim& strides = tensor.strides();
  const int64_t size = ElementSize(tensor.dtype());
  auto* const origin = VisitDataType(tensor.dtype(), [&]<class T>(TypeTag<T>) {
    return reinterpret_cast<std::byte*>(tensor.strided_data<T>());
  });

  int outer = shape.size();
  int64_t run = 1;
  while (outer > 0 && (shape[outer - 1] == 1 || strides[outer - 1] == run)) run *= shape[--outer];

  DDim index = DDim::Filled(outer, 0);
  for (int64_t offset = 0;;) {
    visit(origin + offset * size, static_cast<size_t>(run * size));
    int axis = outer - 1;
    for (; axis >= 0 && index[axis] == shape[axis] - 1; --axis) {
      offset -= std::exchange(index[axis], 0) * strides[axis];
    }
    if (axis < 0) return;
    ++index[axis];
    offset += strides[axis];
  }
}

bool SameUpToNaN(Real a, Real b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

Real ToleranceFor(const Array& expected) {
  Real largest = 0;
  for (int64_t i = 0; i < expected.size(); ++i) {
    const Real magnitude = std::abs(expected.get(i));
    if (std::isfinite(magnitude)) largest = std::max(largest, magnitude);
  }
  const bool is_wide =
      expected.dtype == DataType::FLOAT64 || expected.dtype == DataType::COMPLEX128;
  return largest * (is_wide ? 1e-12L : 1e-5L);
}

bool IsClose(const Array& actual, const Array& expected, int64_t i, Real tolerance) {
  const Real magnitude = std::abs(expected.get(i));
  if (!std::isfinite(magnitude) || !(IsFloating(expected.dtype) || IsComplex(expected.dtype))) {
    return false;
  }
  if (IsHalf(expected.dtype)) {
    const bool is_brain = expected.dtype == DataType::BFLOAT16;
    const int exponent = std::max(std::ilogb(magnitude), is_brain ? -126 : -14);
    tolerance += std::ldexp(1.0L, exponent - (is_brain ? 7 : 10));
  }
  return std::abs(actual.get(i) - expected.get(i)) <= tolerance;
}

bool Matches(const Array& a, const Array& b, int64_t i, Match match) {
  if (std::equal(a.at(i), a.at(i + 1), b.at(i))) return true;
  return match != Match::kBits && a.dtype != DataType::BOOL &&
         SameUpToNaN(a.get(i).real(), b.get(i).real()) &&
         SameUpToNaN(a.get(i).imag(), b.get(i).imag());
}

bool HasBits(const Tensor& tensor, const Array& expected) {
  bool same = true;
  const std::byte* next = expected.at(0);
  ForEachRun(tensor, [&](const std::byte* address, size_t bytes) {
    same = same && std::memcmp(address, std::exchange(next, next + bytes), bytes) == 0;
  });
  return same;
}

}  // namespace

std::vector<Form> AllForms() {
  std::vector<Form> forms(std::size(kFormNames));
  for (int i = 0; Form & form : forms) form = static_cast<Form>(i++);
  return forms;
}

GuardedTensor::GuardedTensor(const MetaTensor& meta, Form form, Guard guard)
    : GuardedTensor(meta, nullptr, form, guard) {}

GuardedTensor::GuardedTensor(const Array& values, Form form, Guard guard)
    : GuardedTensor(MetaTensor(values.dtype, values.shape, values.layout), &values, form, guard) {}

GuardedTensor::GuardedTensor(const MetaTensor& meta, const Array* values, Form form, Guard guard) {
  const DDim strides = StridesOf(form, meta.dims());
  const int64_t lead = form == Form::kOffset ? kOffsetElements : 0;
  int64_t origin = lead;
  int64_t count = lead + (meta.numel() > 0 ? 1 : 0);
  for (int axis = 0; axis < meta.rank() && meta.numel() > 0; ++axis) {
    const int64_t reach = (meta.dims()[axis] - 1) * strides[axis];
    origin += std::max<int64_t>(-reach, 0);
    count += std::abs(reach);
  }

  const size_t size = SizeOf(meta.dtype());
  block_ = std::make_shared<GuardedBlock>(static_cast<size_t>(count) * size, size, guard);
  MetaTensor placed = meta;
  placed.set_dims(meta.dims(), strides);
  placed.set_offset(origin);
  const auto view_of = [&](const Tensor& bytes) {
    return Tensor(std::make_shared<DenseTensor>(bytes.dense().Holder(), placed));
  };
  tensor_ = on_host_ = view_of(HostBytes());
  if (values != nullptr) {
    const std::byte* next = values->at(0);
    ForEachRun(on_host_, [&](std::byte* address, size_t bytes) {
      std::memcpy(address, std::exchange(next, next + bytes), bytes);
    });
  }
  if (!TestsGpu()) return;
  const MetaTensor bytes(DataType::UINT8, {std::ssize(block_->bytes())});
  device_bytes_ = Tensor(std::make_shared<DenseTensor>(GPUContext::Current().allocator(), bytes));
  device_bytes_.copy_(HostBytes(), /*blocking=*/false);
  tensor_ = view_of(device_bytes_);
}

Tensor GuardedTensor::HostBytes() const {
  return from_blob(block_->bytes().data(), {std::ssize(block_->bytes())}, DataType::UINT8,
                   {.deleter = [owner = block_](void*) {}});
}

std::span<const std::byte> GuardedTensor::memory() const {
  if (device_bytes_.defined()) HostBytes().copy_(device_bytes_, /*blocking=*/true);
  return block_->bytes();
}

bool GuardedTensor::OnlyElementsWereWritten() {
  const std::span<const std::byte> all = memory();
  ForEachRun(on_host_, [](std::byte* address, size_t bytes) {
    std::memset(address, std::to_integer<int>(kPoison), bytes);
  });
  return IsPoison(all) && block_->MarginsAreIntact();
}

Tensor TensorOf(const Array& values, Form form) { return GuardedTensor(values, form).tensor(); }

Array Read(const Tensor& tensor) {
  Array values(tensor.dtype(), tensor.dims());
  std::byte* next = values.at(0);
  ForEachRun(OnHost(tensor), [&](const std::byte* address, size_t bytes) {
    std::memcpy(std::exchange(next, next + bytes), address, bytes);
  });
  return values;
}

bool SharesMemory(const Tensor& a, const Tensor& b) {
  return static_cast<const DenseTensor&>(*a.impl()).Holder() ==
         static_cast<const DenseTensor&>(*b.impl()).Holder();
}

testing::AssertionResult Holds(const Tensor& tensor, const Array& expected, Match match) {
  if (tensor.dtype() != expected.dtype || tensor.dims() != expected.shape ||
      tensor.numel() != expected.size()) {
    return testing::AssertionFailure()
           << fmt::format("the tensor is {}, but should be {}{} with {} elements", tensor.meta(),
                          expected.dtype, expected.shape, expected.size());
  }
  const Tensor on_host = OnHost(tensor);
  if (HasBits(on_host, expected)) return testing::AssertionSuccess();
  const Array actual = Read(on_host);
  const Real tolerance = match == Match::kClose ? ToleranceFor(expected) : 0;
  for (int64_t i = 0; i < actual.size(); ++i) {
    if (Matches(actual, expected, i, match)) continue;
    if (match == Match::kClose && IsClose(actual, expected, i, tolerance)) continue;
    return testing::AssertionFailure()
           << fmt::format("element {} of {} is {}, but should be {}", Unravel(i, actual.shape),
                          tensor.meta(), actual.Describe(i), expected.Describe(i));
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult Holds(const Tensor& tensor, const DDim& shape,
                               const std::vector<Number>& values) {
  return Holds(tensor, Reshape(FromValues(tensor.dtype(), values), shape), Match::kAnyNaN);
}

}  // namespace pten::test
