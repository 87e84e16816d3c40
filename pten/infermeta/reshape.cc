#include <bitset>

#include "pten/core/check.h"
#include "pten/infermeta/view.h"

namespace pten {
namespace {

// A shape as a product: its positive sizes multiplied, and the rest counted.
struct Factors {
  void Add(int64_t size) {
    if (size > 0) {
      overflows |= __builtin_mul_overflow(positive, size, &positive);
    } else {
      ++(size == 0 ? zeros : unknowns);
    }
  }

  int64_t positive = 1;
  int zeros = 0;
  int unknowns = 0;
  bool overflows = false;
};

[[noreturn]] void ThrowMismatch(const MetaTensor& x, const IntArray& shape) {
  PT_THROW(kInvalidArgument, "shape {} does not fit x, which has shape {}{}", shape, x.dims(),
           x.numel() == kUnknownDim ? "" : fmt::format(" and {} elements", x.numel()));
}

// The size for a -1, given the sizes of x and the other sizes of the result.
int64_t InferSize(const Factors& have, const Factors& want, const MetaTensor& x,
                  const IntArray& shape) {
  if (have.unknowns > 0 || want.unknowns > 0) return kUnknownDim;
  if (have.zeros > 0 && want.zeros == 0) return 0;
  // As in Paddle, equally many zeros cancel: [0, 6] to [0, 2, -1] gives [0, 2, 3].
  PT_CHECK(have.zeros == want.zeros, kInvalidArgument,
           "the -1 in shape {} could be any size, as x of shape {} has no elements", shape,
           x.dims());
  if (want.positive == 1) return have.positive;  // Spares the division when flattening.
  if (have.positive % want.positive != 0) ThrowMismatch(x, shape);
  return have.positive / want.positive;
}

// Replaces the -1, the zeros that copy a size, and the unknown values in `dims`, which is `shape`.
void Resolve(const MetaTensor& x, const IntArray& shape, DDim& dims) {
  Factors want;
  std::bitset<kMaxRank> copied;  // These axes cancel out of the count, even if of unknown size.
  int inferred_axis = -1;
  for (int axis = 0; axis < dims.size(); ++axis) {
    int64_t& size = dims[axis];
    if (!shape.known(static_cast<size_t>(axis))) {
      want.Add(size = kUnknownDim);
    } else if (size < 0) {
      PT_CHECK(size == -1 && inferred_axis < 0, kInvalidArgument,
               "shape {} may have one -1, and no other negative size", shape);
      inferred_axis = axis;
    } else if (size > 0 || x.numel() == 0 || (axis >= x.rank() && x.numel() == kUnknownDim)) {
      want.Add(size);  // A 0 is itself if x is empty, or may turn out to be.
    } else {
      PT_CHECK(axis < x.rank(), kInvalidArgument,
               "the 0 at position {} of shape {} copies a size of x, but x has shape {}", axis,
               shape, x.dims());
      size = x.dims()[axis];
      copied[static_cast<size_t>(axis)] = true;
    }
  }

  Factors have;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (!copied[static_cast<size_t>(axis)]) have.Add(x.dims()[axis]);
  }
  if (want.overflows) ThrowMismatch(x, shape);
  if (inferred_axis >= 0) {
    dims[inferred_axis] = InferSize(have, want, x, shape);
  } else if (have.unknowns == 0 && want.unknowns == 0) {
    const bool fits = have.zeros > 0 ? want.zeros > 0 : have.positive == want.positive;
    if (!fits) ThrowMismatch(x, shape);
  }
}

// The usual case: positive sizes that multiply to the element count.
bool IsLiteral(const IntArray& shape, int64_t numel) {
  int64_t count = 1;
  for (const int64_t size : shape) {
    if (size <= 0 || __builtin_mul_overflow(count, size, &count)) return false;
  }
  return count == numel && shape.all_known();
}

}  // namespace

void ReshapeInferMeta(const MetaTensor& x, const IntArray& shape, MetaTensor* out) {
  DDim dims(shape.data(), shape.size());
  if (!IsLiteral(shape, x.numel())) Resolve(x, shape, dims);
  out->set_dtype(x.dtype());
  out->set_dims(dims);
}

// From the right, x falls into runs of axes that are evenly spaced in memory. A view exists if each
// new axis lies within one run: [4, 6] with strides [12, 1] can be [2, 2, 3, 2], but not [8, 3].
std::optional<DDim> ReshapedStrides(const MetaTensor& x, const DDim& dims) {
  DDim strides = dims;
  int next = x.rank() - 1;  // The next axis of x to use.
  int64_t left = 1;         // What remains of the current run.
  int64_t stride = 1;
  for (int axis = dims.size() - 1; axis >= 0; --axis) {
    while (left % dims[axis] != 0) {
      const int64_t size = x.dims()[next];
      const int64_t its_stride = x.strides()[next--];
      if (size == 1) continue;
      if (left == 1) stride = its_stride;
      if (its_stride != stride * left) return std::nullopt;
      left *= size;
    }
    strides[axis] = stride;
    left /= dims[axis];
    stride *= dims[axis];
  }
  return strides;
}

}  // namespace pten
