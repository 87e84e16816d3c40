#include "pten/tests/support/place.h"

#include <memory>

#include "pten/core/selected_rows.h"
#include "pten/tests/emulator/controls.h"

namespace pten::test {
namespace {

constinit Place test_place = CPUPlace();

}  // namespace

Place TestPlace() { return test_place; }
void SetTestPlace(const Place& place) { test_place = place; }

bool IsEmulated() { return &emulator::HostWaits != nullptr; }
int64_t HostWaits() { return IsEmulated() ? emulator::HostWaits() : 0; }

Tensor Empty(const IntArray& shape, DataType dtype) { return empty(shape, dtype, TestPlace()); }

Tensor Full(const IntArray& shape, const Scalar& value, DataType dtype) {
  return full(shape, value, dtype, TestPlace());
}

Tensor OnTestPlace(const Tensor& host) {
  return TestsGpu() ? host.copy_to(TestPlace(), /*blocking=*/false) : host;
}

// By a plain copy of the memory that it spans, so that no kernel has a part in it.
Tensor OnHost(const Tensor& tensor) {
  if (tensor.place().is_host()) return tensor;
  const DenseTensor values = tensor.is_selected_rows()
                                 ? static_cast<const SelectedRows&>(*tensor.impl()).value()
                                 : tensor.dense();
  MetaTensor meta = values.meta();
  const ByteRange span = SpanOf(meta);
  auto* first = static_cast<std::byte*>(values.Holder()->ptr()) + span.begin;
  const Tensor bytes =
      from_blob(first, {span.end - span.begin}, DataType::UINT8, {.place = tensor.place()})
          .copy_to(CPUPlace(), /*blocking=*/true);
  meta.set_offset(meta.numel() > 0 ? meta.offset() - span.begin / ElementSize(meta.dtype()) : 0);
  return Tensor(std::make_shared<DenseTensor>(bytes.dense().Holder(), meta));
}

}  // namespace pten::test
