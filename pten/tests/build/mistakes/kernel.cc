#include "pten/api/all.h"

#ifdef WRONG_KERNEL_SIGNATURE
using Attribute = int;
#else
using Attribute = pten::DataType;
#endif

template <class T, class Context>
void CastKernel(const Context& ctx, const pten::DenseTensor& x, Attribute dtype,
                pten::DenseTensor* out);

PT_REGISTER_KERNEL(cast, CPU, NHWC, CastKernel, float) {}
