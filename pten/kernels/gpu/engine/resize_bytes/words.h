// Moves rows of bytes in words, though a row may begin at any address.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

#include "pten/kernels/gpu/engine/pack.h"
#include "pten/kernels/gpu/engine/resize_bytes/tile_plan.h"

namespace pten::gpu {

template <class T>
using Eight = Pack<T, kOctet>;

// Eight bytes.
using Octet = Pack<uint32_t, 2>;

// A word from each of eight rows, or once transposed, four octets.
using Patch = Eight<uint32_t>;

__device__ inline int ByteInWord(const uint8_t* address) {
  return static_cast<int>(reinterpret_cast<uintptr_t>(address) % kWordBytes);
}

__device__ inline Patch Transposed(const Patch& rows) {
  Patch columns;
  for (int half = 0; half < 2; ++half) {
    const uint32_t* four = &rows[4 * half];
    for (int pair = 0; pair < 2; ++pair) {
      const uint32_t zip = pair == 0 ? 0x5140 : 0x7362;
      const uint32_t upper = __byte_perm(four[0], four[1], zip);
      const uint32_t lower = __byte_perm(four[2], four[3], zip);
      columns[4 * pair + half] = __byte_perm(upper, lower, 0x5410);
      columns[4 * pair + 2 + half] = __byte_perm(upper, lower, 0x7632);
    }
  }
  return columns;
}

// Four bytes from `first` on, of a run of `length` in each of eight rows. Those that lie beyond an
// end of the run have any value.
__device__ inline Patch ReadPatch(const TilePlan& plan, const uint8_t* run,
                                  const int64_t* row_offsets, int first, int length) {
  int64_t offsets[kOctet];
  for (int row = 0; row < kOctet; ++row) offsets[row] = __ldg(row_offsets + row);
  const uint8_t* from = run + first;
  const bool is_inside =
      std::min(offsets[0], offsets[kOctet - 1]) >= plan.x_begin - from + kWordBytes &&
      std::max(offsets[0], offsets[kOctet - 1]) <= plan.x_end - from - int64_t{2} * kWordBytes;

  Patch patch = {};
  if (is_inside && plan.runs_align) {
    for (int row = 0; row < kOctet; ++row) {
      patch[row] = __ldg(reinterpret_cast<const uint32_t*>(from + offsets[row]));
    }
  } else if (is_inside && plan.staged_runs.byte_stride == 1) {
    for (int row = 0; row < kOctet; ++row) {
      const int skew = ByteInWord(from + offsets[row]);
      const auto* words = reinterpret_cast<const uint32_t*>(from + offsets[row] - skew);
      patch[row] = __funnelshift_r(__ldg(words), __ldg(words + 1), 8 * skew);
    }
  } else {
    for (int byte = 0; byte < kWordBytes; ++byte) {
      from = run + std::min(std::max(first + byte, 0), length - 1) * plan.staged_runs.byte_stride;
      for (int row = 0; row < kOctet; ++row) {
        patch[row] |= static_cast<uint32_t>(__ldg(from + offsets[row])) << 8 * byte;
      }
    }
  }
  return patch;
}

// The low bytes of eight words.
__device__ inline Octet Narrowed(const Eight<int32_t>& values) {
  const auto two = [&](int i) { return __byte_perm(values[i], values[i + 1], 0x40); };
  return {__byte_perm(two(0), two(2), 0x5410), __byte_perm(two(4), two(6), 0x5410)};
}

// One thread's share in copying runs from one aligned place in shared memory to the tensor. The
// runs are whole octets of rows apart, so they are all misaligned alike.
class RunWriter {
 public:
  // `threads` share a run, at least one for each octet, and this is number `thread`.
  __device__ RunWriter(const uint8_t* from, const uint8_t* to, int length, int thread, int threads)
      : from_(from),
        head_(std::min(static_cast<int>(-reinterpret_cast<uintptr_t>(to) % kOctet), length)),
        body_((length - head_) & -kOctet),
        ends_(length - body_),
        thread_(thread),
        threads_(threads) {}

  __device__ void operator()(uint8_t* to) const {
    if (thread_ * kOctet < body_) {
      const int position = head_ + thread_ * kOctet;
      const int skew = position & (kWordBytes - 1);
      const auto* words = reinterpret_cast<const uint32_t*>(from_ + position - skew);
      const uint32_t last = skew == 0 ? 0 : words[2];
      *reinterpret_cast<Octet*>(to + position) = {__funnelshift_r(words[0], words[1], 8 * skew),
                                                  __funnelshift_r(words[1], last, 8 * skew)};
    }
#pragma unroll 1
    for (int i = thread_; i < ends_; i += threads_) {
      const int position = i < head_ ? i : i + body_;
      to[position] = from_[position];
    }
  }

 private:
  const uint8_t* from_;
  int head_;  // The bytes before the first aligned octet.
  int body_;
  int ends_;
  int thread_;
  int threads_;
};

}  // namespace pten::gpu
