// NumPy's basic indexing: integers, slices, None and Ellipsis, all of which give views.
#include <algorithm>

#include "pten/core/check.h"
#include "pten/core/overlap.h"
#include "python/src/arguments.h"
#include "python/src/bindings.h"
#include "python/src/gil.h"
#include "python/src/numbers.h"

namespace pten::python {
namespace {

// NumPy reads a bool or an array with axes as a mask or a list of indices, which select a copy.
bool IsIndex(nb::handle item) {
  if (PyLong_Check(item.ptr())) return !PyBool_Check(item.ptr());
  const std::optional<Tensor> tensor = TryTensor(item, "an index");
  if (!tensor) return PyIndex_Check(item.ptr()) != 0;
  return tensor->dims().size() == 0 && IsInteger(tensor->dtype());
}

// Builds the metadata of a view, from the first axis of `source` to the last.
class Selection {
 public:
  explicit Selection(const MetaTensor& source) : source_(source), offset_(source.offset()) {}

  void KeepAxes(int64_t count) {
    for (; count > 0; --count, ++axis_) AddAxis(size(), stride());
  }

  void AddAxis(int64_t size, int64_t stride) {
    dims_.push_back(size);
    strides_.push_back(stride);
  }

  void Slice(nb::handle slice) {
    Py_ssize_t start = 0;
    Py_ssize_t stop = 0;
    Py_ssize_t step = 0;
    if (PySlice_Unpack(slice.ptr(), &start, &stop, &step) != 0) throw nb::python_error();
    const int64_t length = PySlice_AdjustIndices(size(), &start, &stop, step);
    if (length > 0) offset_ += start * stride();
    AddAxis(length, length > 1 ? stride() * step : stride());  // An unused step could overflow.
    ++axis_;
  }

  void Pick(nb::handle item) {
    if (!IsIndex(item)) ThrowWrongType("an index", "an integer, a slice, None or Ellipsis", item);
    const int64_t index = PyNumber_AsSsize_t(item.ptr(), PyExc_IndexError);
    if (index == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
    PT_CHECK(index >= -size() && index < size(), kOutOfRange,
             "index {} is out of range for axis {} of size {}", index, axis_, size());
    offset_ += (index < 0 ? index + size() : index) * stride();
    ++axis_;
  }

  MetaTensor Finish(bool axes_are_unchanged) {
    KeepAxes(source_.rank() - axis_);
    MetaTensor meta(source_.dtype(), dims_,
                    axes_are_unchanged ? source_.layout() : DataLayout::NCHW);
    if (meta.numel() == 0) return meta;
    meta.set_dims(dims_, strides_);
    meta.set_offset(offset_);
    return meta;
  }

 private:
  int64_t size() const { return source_.dims()[axis_]; }

  // Those of an empty tensor mean nothing, and could overflow.
  int64_t stride() const { return source_.numel() == 0 ? 0 : source_.strides()[axis_]; }

  const MetaTensor& source_;
  int axis_ = 0;
  DDim dims_;
  DDim strides_;
  int64_t offset_;
};

Tensor Select(const Tensor& tensor, nb::handle key) {
  const MetaTensor& source = tensor.dense().meta();
  const nb::tuple items =
      PyTuple_Check(key.ptr()) ? nb::borrow<nb::tuple>(key) : nb::make_tuple(key);
  int64_t ellipses = 0;
  int64_t indices = 0;
  for (const nb::handle item : items) {
    if (!item.is_none()) ++(item.is(Py_Ellipsis) ? ellipses : indices);
  }
  PT_CHECK(ellipses <= 1, kOutOfRange, "an index may have one Ellipsis, but has {}", ellipses);
  PT_CHECK(indices <= source.rank(), kOutOfRange, "{} indices are too many for shape {}", indices,
           source.dims());

  Selection selection(source);
  bool axes_are_unchanged = true;
  for (const nb::handle item : items) {
    if (item.is(Py_Ellipsis)) {
      selection.KeepAxes(source.rank() - indices);
    } else if (PySlice_Check(item.ptr())) {
      selection.Slice(item);
    } else {
      item.is_none() ? selection.AddAxis(1, 0) : selection.Pick(item);
      axes_are_unchanged = false;
    }
  }
  return ViewOf(tensor, selection.Finish(axes_are_unchanged));
}

// As in NumPy, `value` may also have extra leading axes of size 1.
Tensor BroadcastTo(const Tensor& value, const DDim& dims) {
  DDim strides = DDim::Filled(dims.size(), 0);
  for (int axis = 0; axis < value.dims().size(); ++axis) {
    const int target_axis = axis + dims.size() - value.dims().size();
    if (value.dims()[axis] == 1) continue;
    PT_CHECK(target_axis >= 0 && value.dims()[axis] == dims[target_axis], kInvalidArgument,
             "a value of shape {} does not broadcast to shape {}", value.dims(), dims);
    strides[target_axis] = value.strides()[axis];
  }
  MetaTensor meta = value.meta();
  meta.set_dims(dims, strides);
  return ViewOf(value, meta);
}

void Assign(const Tensor& self, nb::handle key, nb::handle object) {
  Tensor target = Select(self, key);
  PT_CHECK(!target.is_read_only(), kPermissionDenied, "the tensor is read-only");
  const std::optional<Scalar> number = TryNumber(object, "the value");
  Tensor value = number ? NumberTensor(*number, target.dtype(), target.place())
                        : ToTensor(object, "the value");
  if (value.place() != target.place() && !(value.place().is_host() && target.place().is_host())) {
    value =
        CopyOf(value, target.place(), /*blocking=*/value.is_gpu_pinned() || target.is_gpu_pinned());
  }
  Tensor source = BroadcastTo(value, target.dims());

  const ReleasedGil released(target.numel() > kMostElementsUnderGil);
  const Overlap overlap = OverlapOf(target.dense(), source.dense());
  if (value.dtype() != target.dtype() || overlap == Overlap::kPartial) {
    source = BroadcastTo(value.cast(target.dtype()), target.dims());  // A copy, in any case.
  }
  target.copy_(source, /*blocking=*/false);
}

}  // namespace

void BindIndexing(TensorClass& tensor) {
  tensor
      .def(
          "__getitem__",
          [](const Tensor& self, nb::handle key) { return ToPython(Select(self, key)); },
          nb::arg().none())
      .def(
          "__setitem__",
          [](const Tensor& self, nb::handle key, nb::handle value) {
            NamingErrors("Tensor.__setitem__", [&] { Assign(self, key, value); });
          },
          nb::arg().none(), nb::arg().none());
}

}  // namespace pten::python
