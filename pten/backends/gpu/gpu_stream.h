#pragma once

struct CUstream_st;

namespace pten {

/// `cudaStream_t`, without CUDA's headers.
using gpuStream_t = CUstream_st*;

}  // namespace pten
