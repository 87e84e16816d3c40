#include "python/src/numpy_array.h"

#include <string_view>

#include "pten/core/recycling.h"
#include "python/src/gil.h"

namespace pten::python {
namespace {

// How NumPy's objects begin. This is the ABI of NumPy 1 and 2, so the build needs neither.
struct NumPyDtype {
  PyObject head;
  PyTypeObject* scalar_type;
  char kind;
  char code;
  char byte_order;
  char flags;
  int number;
};

struct NumPyArray {
  static constexpr int kAligned = 0x100;
  static constexpr int kWritable = 0x400;

  PyObject head;
  std::byte* data;
  int rank;
  const Py_ssize_t* shape;
  const Py_ssize_t* byte_strides;
  PyObject* base;
  const NumPyDtype* dtype;
  int flags;
};

// NumPy numbers its types as C lists them, then float16 as 23.
DataType DataTypeFor(const NumPyDtype& dtype) {
  using enum DataType;
  static constexpr DataType kByNumber[] = {BOOL,
                                           INT8,
                                           UINT8,
                                           INT16,
                                           UINT16,
                                           INT32,
                                           UINT32,
                                           DataTypeOf<long>(),
                                           DataTypeOf<unsigned long>(),
                                           INT64,
                                           UINT64,
                                           FLOAT32,
                                           FLOAT64,
                                           UNDEFINED,
                                           COMPLEX64,
                                           COMPLEX128};
  if (dtype.byte_order != '=' && dtype.byte_order != '|') return UNDEFINED;
  if (dtype.number == 23) return FLOAT16;
  return dtype.number >= 0 && dtype.number < std::ssize(kByNumber) ? kByNumber[dtype.number]
                                                                   : UNDEFINED;
}

bool HasKnownLayout(PyTypeObject* type) {
  static PyTypeObject* known = nullptr;
  if (type != known && std::string_view(type->tp_name) == "numpy.ndarray") {
    const nb::str version(nb::object(nb::module_::import_("numpy").attr("__version__")));
    const std::string_view text = version.c_str();
    if (text.starts_with("1.") || text.starts_with("2.")) known = type;
  }
  return type == known;
}

class ArrayMemory final : public Allocation {
 public:
  ArrayMemory(nb::handle owner, void* first, size_t size, bool read_only)
      : Allocation(first, size, CPUPlace(), read_only), owner_(owner.inc_ref().ptr()) {}
  ~ArrayMemory() override { DropFromAnyThread(owner_); }

 private:
  PyObject* owner_;
};

}  // namespace

std::optional<Tensor> TryNumPyArray(nb::handle object) {
  if (!HasKnownLayout(Py_TYPE(object.ptr()))) return std::nullopt;
  const auto& array = *reinterpret_cast<const NumPyArray*>(object.ptr());
  const DataType dtype = DataTypeFor(*array.dtype);
  const int64_t element_size = ElementSize(dtype);
  if (element_size == 0 || array.rank > kMaxRank || (array.flags & NumPyArray::kAligned) == 0) {
    return std::nullopt;
  }

  DDim dims;
  DDim strides;
  for (int axis = 0; axis < array.rank; ++axis) {
    if (array.shape[axis] == 0 || array.byte_strides[axis] % element_size != 0) return std::nullopt;
    dims.push_back(array.shape[axis]);
    strides.push_back(array.byte_strides[axis] / element_size);
  }
  MetaTensor meta;
  meta.set_dtype(dtype);
  meta.set_dims(dims, strides);
  const ByteRange span = SpanOf(meta);  // With a negative stride, it begins before the data.
  meta.set_offset(-span.begin / element_size);
  const bool read_only = (array.flags & NumPyArray::kWritable) == 0;
  return Tensor(MakeRecycled<DenseTensor>(
      MakeRecycled<ArrayMemory>(object, array.data + span.begin, span.end - span.begin, read_only),
      meta));
}

}  // namespace pten::python
