// Python's buffer protocol. Unlike DLPack it is safe for any strides, so NumPy and pickle use it.
#include <algorithm>
#include <memory>

#include "pten/api/include/creation.h"
#include "pten/core/check.h"
#include "python/src/arguments.h"
#include "python/src/bindings.h"
#include "python/src/gil.h"

namespace pten::python {
namespace {

// The codes of the struct module, in the order of DataType. It has none for bfloat16.
constexpr bool kLongIs64 = sizeof(long) == 8;
constexpr const char* kFormats[] = {
    nullptr, "?",     "B", "b", "H",  "h", "I", "i", kLongIs64 ? "L" : "Q", kLongIs64 ? "l" : "q",
    "e",     nullptr, "f", "d", "Zf", "Zd"};
static_assert(std::size(kFormats) == std::size(kDataTypeNames));

struct Axes {
  Py_ssize_t shape[kMaxRank];
  Py_ssize_t strides[kMaxRank];
};

int Refuse(Py_buffer* view, const char* reason) {
  PyErr_Format(PyExc_BufferError, "the tensor %s", reason);
  view->obj = nullptr;
  return -1;
}

int GetBuffer(PyObject* object, Py_buffer* view, int flags) {
  const auto wants = [&](int request) { return (flags & request) == request; };
  const Tensor* held = HeldTensor(object);
  if (held == nullptr || !held->is_dense_tensor() || !held->place().is_host()) {
    return Refuse(view, "is not a DenseTensor on the CPU");
  }
  const DenseTensor& tensor = held->dense();
  const char* format = kFormats[static_cast<size_t>(tensor.dtype())];
  const auto element_size = static_cast<Py_ssize_t>(SizeOf(tensor.dtype()));
  if (format == nullptr) return Refuse(view, "is bfloat16, which a buffer cannot describe");
  if (wants(PyBUF_WRITABLE) && tensor.read_only()) return Refuse(view, "is read-only");
  if (tensor.numel() > PY_SSIZE_T_MAX / element_size) return Refuse(view, "is too large");
  const bool wants_rows =
      !wants(PyBUF_STRIDES) || wants(PyBUF_C_CONTIGUOUS) || wants(PyBUF_ANY_CONTIGUOUS);
  const bool wants_columns = wants(PyBUF_F_CONTIGUOUS);
  if (((wants_rows || wants_columns) && !tensor.is_contiguous()) ||
      (wants_columns && tensor.dims().size() > 1)) {
    return Refuse(view, "is not contiguous in the order that was asked for");
  }

  auto* axes = new Axes;
  for (int axis = 0; axis < tensor.dims().size(); ++axis) {
    axes->shape[axis] = tensor.dims()[axis];
    axes->strides[axis] = tensor.numel() == 0 ? 0 : tensor.strides()[axis] * element_size;
  }
  *view = {};
  // To NumPy, a null address would mean "allocate".
  view->buf = tensor.numel() == 0 ? static_cast<void*>(axes) : tensor.unchecked_data();
  view->obj = Py_NewRef(object);
  view->len = tensor.numel() * element_size;
  view->itemsize = element_size;
  view->readonly = tensor.read_only() ? 1 : 0;
  view->ndim = wants(PyBUF_ND) ? tensor.dims().size() : 1;
  view->format = wants(PyBUF_FORMAT) ? const_cast<char*>(format) : nullptr;
  view->shape = wants(PyBUF_ND) ? axes->shape : nullptr;
  view->strides = wants(PyBUF_STRIDES) ? axes->strides : nullptr;
  view->internal = axes;
  return 0;
}

void ReleaseBuffer(PyObject* /*object*/, Py_buffer* view) {
  delete static_cast<Axes*>(view->internal);
}

// The same bits under another dtype of that size.
nb::object Reinterpret(const Tensor& self, nb::handle dtype) {
  MetaTensor meta = self.meta();
  meta.set_dtype(ToDataType(dtype, "dtype"));
  PT_CHECK(SizeOf(meta.dtype()) == SizeOf(self.dtype()), kInvalidArgument,
           "{} and {} differ in size", self.dtype(), meta.dtype());
  return ToPython(ViewOf(self, meta));
}

// A 1-D uint8 view of a contiguous tensor.
nb::object BytesOf(const Tensor& self) {
  PT_CHECK(self.is_contiguous(), kPreconditionNotMet, "the tensor is not contiguous");
  const ByteRange span = SpanOf(self.meta());
  MetaTensor meta(DataType::UINT8, {span.end - span.begin});
  meta.set_offset(span.begin);
  return ToPython(ViewOf(self, meta));
}

// A writable tensor, which shares the memory of `data` if that is writable and aligned.
nb::object FromBytes(nb::handle data, nb::handle dtype, nb::handle shape) {
  nb::object view = Checked(PyMemoryView_FromObject(data.ptr()));  // It keeps the memory in place.
  const Py_buffer* buffer = PyMemoryView_GET_BUFFER(view.ptr());
  PT_CHECK(PyBuffer_IsContiguous(buffer, 'C'), kInvalidArgument, "the bytes are not contiguous");
  const MetaTensor meta(ToDataType(dtype, "dtype"), ToDims(shape, "shape"));
  PT_CHECK(std::ranges::count(meta.dims(), kUnknownDim) == 0, kInvalidArgument,
           "shape {} has a negative size", meta.dims());
  const int64_t element_size = ElementSize(meta.dtype());
  PT_CHECK(buffer->len % element_size == 0 && buffer->len / element_size == meta.numel(),
           kInvalidArgument, "{} bytes are not the elements of a {} tensor", buffer->len, meta);
  if (buffer->readonly == 0 && reinterpret_cast<uintptr_t>(buffer->buf) % element_size == 0) {
    const std::shared_ptr<PyObject> owner(view.release().ptr(), DropFromAnyThread);
    return ToPython(
        from_blob(buffer->buf, meta.dims(), meta.dtype(), {.deleter = [owner](void*) {}}));
  }
  return ToPython(ViewOf(CopyOf(from_blob(buffer->buf, {buffer->len}, DataType::UINT8)), meta));
}

}  // namespace

const PyType_Slot kBufferSlots[] = {{Py_bf_getbuffer, reinterpret_cast<void*>(GetBuffer)},
                                    {Py_bf_releasebuffer, reinterpret_cast<void*>(ReleaseBuffer)},
                                    {0, nullptr}};

void BindBuffer(nb::module_& module, TensorClass& tensor) {
  module.def("bytes_of", BytesOf).def("from_bytes", FromBytes);
  tensor.def("_reinterpret", Reinterpret);
}

}  // namespace pten::python
