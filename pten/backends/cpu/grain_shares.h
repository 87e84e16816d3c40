// How ParallelFor divides its work. Each thread has a contiguous share, the same from call to call,
// so that it finds a tensor in the cache where it left it: between cores that share no cache, a
// line costs more to hand over than to read from memory. A thread that finishes helps the others.
#pragma once

#include <absl/container/fixed_array.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "pten/core/ceil_div.h"

namespace pten {

class GrainShares {
 public:
  GrainShares(int64_t grains, int threads) : shares_(static_cast<size_t>(threads)) {
    int64_t next = 0;
    for (Share& share : shares_) {
      share.next.store(next, std::memory_order_relaxed);
      share.end = next += CeilDiv(grains - next, int64_t{threads--});
    }
  }

  // A share for a thread other than the caller, which has the first. It is `*last` if that is free.
  size_t Claim(size_t* last) {
    for (size_t i = 0; i < shares_.size(); ++i) {
      const size_t index = (*last + i) % shares_.size();
      if (index != 0 && !shares_[index].is_claimed.test_and_set()) return *last = index;
    }
    return 0;
  }

  // Visits ranges of grains, from share `own` and then from the others, until none is left.
  template <class Visit>
  void Drain(size_t own, const Visit& visit) {
    for (size_t i = 0; i < shares_.size(); ++i) {
      Share& share = shares_[(own + i) % shares_.size()];
      for (int64_t begin = 0, end = 0; share.Take(&begin, &end);) visit(begin, end);
    }
  }

  void Cancel() {
    for (Share& share : shares_) share.next.store(share.end, std::memory_order_relaxed);
  }

 private:
  struct alignas(64) Share {
    // Half of what is left: long runs of memory at first, and short ones at the end, so that a
    // thread that is late or slow delays the others by little.
    bool Take(int64_t* first, int64_t* last) {
      *first = next.load(std::memory_order_relaxed);
      do {
        if (*first >= end) return false;
        *last = *first + CeilDiv(end - *first, int64_t{2});
      } while (!next.compare_exchange_weak(*first, *last, std::memory_order_relaxed));
      return true;
    }

    std::atomic<int64_t> next;
    int64_t end = 0;
    std::atomic_flag is_claimed;
  };

  absl::FixedArray<Share, 16> shares_;
};

}  // namespace pten
