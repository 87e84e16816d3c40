#include "pten/api/include/creation.h"

#include <cstdint>
#include <memory>
#include <utility>

#include "pten/api/lib/register_op.h"
#include "pten/core/selected_rows.h"
#include "pten/infermeta/creation.h"
#include "pten/infermeta/rules.h"

namespace pten {
namespace {

MetaTensor BlobMeta(const IntArray& shape, DataType dtype, const BlobOptions& options) {
  CheckDataType(dtype);
  CheckEnum("layout", options.layout);
  MetaTensor meta(dtype, ToShape(shape), options.layout);
  if (!options.strides.empty()) {
    meta.set_dims(meta.dims(), DDim(options.strides.data(), options.strides.size()));
  }
  return meta;
}

Tensor Borrow(void* data, const IntArray& shape, DataType dtype, BlobOptions options,
              bool read_only) {
  return NamingErrors("from_blob", [&] {
    MetaTensor meta = BlobMeta(shape, dtype, options);
    PT_CHECK(options.place.backend() != Backend::UNDEFINED, kInvalidArgument,
             "place must name a device, but is {}", options.place);
    PT_CHECK(data != nullptr || meta.numel() == 0, kInvalidArgument,
             "data is null, but a {} tensor has elements", meta);
    const size_t alignment = SizeOf(dtype) / (IsComplex(dtype) ? 2 : 1);
    PT_CHECK(reinterpret_cast<uintptr_t>(data) % alignment == 0, kInvalidArgument,
             "data must be aligned to {} bytes for {}, but is at {}", alignment, dtype, data);

    // With a negative stride, the memory begins before `data`.
    const ByteRange span = SpanOf(meta);
    meta.set_offset(-span.begin / ElementSize(dtype));
    std::function<void()> release;
    if (options.deleter) release = [data, deleter = std::move(options.deleter)] { deleter(data); };
    // The handle comes first, so that nothing can throw once the deleter is armed.
    const auto dense = std::make_shared<DenseTensor>();
    *dense = DenseTensor(std::make_shared<ExternalAllocation>(
                             static_cast<std::byte*>(data) + span.begin, span.end - span.begin,
                             options.place, std::move(release), read_only),
                         meta);
    return Tensor(dense);
  });
}

}  // namespace

Tensor API::empty(const IntArray& shape, DataType dtype, const Place& place) {
  return api::Call<ops::empty>(nullptr, shape, dtype, place);
}
PT_REGISTER_OP(empty);

Tensor API::full(const IntArray& shape, const Scalar& fill_value, DataType dtype,
                 const Place& place, Tensor* out) {
  return api::Call<ops::full>(out, shape, fill_value, dtype, place);
}
PT_REGISTER_OP(full);

Tensor API::fill_constant_batch_size_like(const Tensor& input, const IntArray& shape,
                                          DataType dtype, const Scalar& value, int input_dim_idx,
                                          int output_dim_idx, Tensor* out) {
  return api::Call<ops::fill_constant_batch_size_like>(out, input, shape, dtype, value,
                                                       input_dim_idx, output_dim_idx);
}
PT_REGISTER_OP(fill_constant_batch_size_like);

Tensor API::from_blob(void* data, const IntArray& shape, DataType dtype, BlobOptions options) {
  return Borrow(data, shape, dtype, std::move(options), /*read_only=*/false);
}

Tensor API::from_blob(const void* data, const IntArray& shape, DataType dtype,
                      BlobOptions options) {
  return Borrow(const_cast<void*>(data), shape, dtype, std::move(options), /*read_only=*/true);
}

Tensor detail::EmptyForValues(size_t count, DataType dtype, const IntArray& shape) {
  return NamingErrors("to_tensor", [&] {
    const MetaTensor meta(dtype, ToShape(shape));
    PT_CHECK(std::cmp_equal(meta.numel(), count), kInvalidArgument,
             "shape {} has {} elements, but {} values were given", shape, meta.numel(), count);
    return Tensor(std::make_shared<DenseTensor>(CPUContext::Current().allocator(), meta));
  });
}

Tensor API::selected_rows(const IntArray& rows, const Tensor& value, int64_t height) {
  return NamingErrors("selected_rows", [&] {
    const DenseTensor& dense = api::DenseOf(value, "value");
    PT_CHECK(dense.dims().size() > 0 && std::cmp_equal(dense.dims()[0], rows.size()),
             kInvalidArgument, "value must have a row for each of the {} rows, but has shape {}",
             rows.size(), dense.dims());
    const auto sparse = std::make_shared<SelectedRows>(rows.GetData(), height);
    *sparse->mutable_value() = dense;
    return Tensor(sparse);
  });
}

}  // namespace pten
