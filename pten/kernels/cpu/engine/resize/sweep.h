// Resizes all axes in one sweep, which writes the result in order and keeps the rest in the cache.
//
// A tensor is seen as planes of rows. Rows are cut into strips, and a plane into bands of rows:
//
//   gather    blends the input planes behind an output plane, and widens 16-bit floats
//   across    resizes each row along its length
//   between   blends rows with each other
//
// Prepared rows wait in a ring, so a band takes over those that it shares with the one before.
// Where there are fewer rows out than in, `between` goes before `across`. A step with nothing to do
// is left out, and a large pixel is itself a row: channels-last images have their height for
// planes, their width for rows, and nothing across.
#pragma once

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/cpu/engine/resize/pass.h"

namespace pten::cpu {

// Both tensors are dense from the last resized axis on, and hold floats that are blended as the
// same type. `may_stream` allows stores that bypass the cache.
void Sweep(const CPUContext& ctx, const DenseTensor& x, const Passes& passes,
           const DenseTensor& out, bool may_stream);

}  // namespace pten::cpu
