// Inputs and expected values, in plain memory. Nothing here runs a kernel or one of pten's
// conversions, so a reference that is written with it cannot share their mistakes.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "pten/core/data_layout.h"
#include "pten/core/data_type.h"
#include "pten/core/ddim.h"

namespace pten::test {

// These hold every value of every dtype exactly.
using Real = long double;
using Number = std::complex<Real>;

inline constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
inline constexpr Real kNaN = std::numeric_limits<Real>::quiet_NaN();

#define PT_LIST_ITEM(enumerator, type, name) DataType::enumerator,
inline constexpr DataType kAllDtypes[] = {PT_FOR_EACH_DATA_TYPE(PT_LIST_ITEM)};
#undef PT_LIST_ITEM

// A dtype of each size, which is all that matters to a kernel that only moves data.
inline constexpr DataType kDtypeOfEachSize[] = {
    DataType::UINT8, DataType::FLOAT16, DataType::FLOAT32, DataType::INT64, DataType::COMPLEX128};

// Elements in row-major order.
struct Array {
  // Zeros.
  Array(DataType element_type, const DDim& dims);

  int64_t element_size() const { return ElementSize(dtype); }
  int64_t size() const { return std::ssize(bytes) / element_size(); }
  std::byte* at(int64_t i) { return bytes.data() + i * element_size(); }
  const std::byte* at(int64_t i) const { return bytes.data() + i * element_size(); }

  // Any non-zero bool byte reads as 1.
  Number get(int64_t i) const;

  // Floats round to nearest, ties to even. Integers wrap, and `value` must be whole. A dtype that
  // is not complex takes the real part, except that any non-zero value is a true bool.
  void set(int64_t i, Number value);

  // "1.5 (0x3e00)".
  std::string Describe(int64_t i) const;

  DataType dtype;
  DDim shape;
  DataLayout layout = DataLayout::NCHW;
  std::vector<std::byte> bytes;
};

using Arrays = std::vector<Array>;

// A 1-D array.
Array FromValues(DataType dtype, const std::vector<Number>& values);

// 0, 1, 2...
Array Arange(DataType dtype, const DDim& shape);

// Any bits at all, so also signalling NaNs and bools other than 0 and 1.
Array RandomBits(DataType dtype, const DDim& shape, uint64_t seed = 0);

// Floats in [-128, 128) that use their whole precision, integers of their whole range, and bools
// of which half are false and the rest any byte.
Array RandomValues(DataType dtype, const DDim& shape, uint64_t seed = 0);

// Zeros, ties, the limits of every dtype and their neighbours, infinities and NaN, as far as
// `dtype` has them. It is 1-D.
Array SpecialValues(DataType dtype);

// As in NumPy.
Array Reshape(Array x, const DDim& shape);
Array Take(const Array& x, int axis, const std::vector<int64_t>& indices);
Array BroadcastTo(const Array& x, const DDim& shape);
Array Concatenate(const Arrays& parts, int axis);

// Each element, as `set` stores it in `dtype`.
Array AsType(const Array& x, DataType dtype);

// x + y, of one shape and dtype, rounded once.
Array Sum(const Array& x, const Array& y);

// The index of row-major position `i`, and back.
DDim Unravel(int64_t i, const DDim& shape);
int64_t Ravel(const DDim& index, const DDim& shape);

}  // namespace pten::test
