#include "pten/core/data_type.h"

#include "pten/core/check.h"

namespace pten {

void detail::ThrowNoDataType(DataType dtype) {
  PT_THROW(kInvalidArgument, "dtype must be one of {}, but is {}",
           fmt::join(std::begin(kDataTypeNames) + 1, std::end(kDataTypeNames), ", "), dtype);
}

}  // namespace pten
