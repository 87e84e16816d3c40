#pragma once

#include <latch>
#include <thread>
#include <vector>

#include "pten/core/function_ref.h"

namespace pten::test {

// Calls `body(0)` to `body(count - 1)` on threads that start together, and waits for them.
inline void Concurrently(int count, FunctionRef<void(int)> body) {
  std::latch start(count);
  std::vector<std::jthread> threads;
  threads.reserve(static_cast<size_t>(count));
  for (int i = 0; i < count; ++i) {
    threads.emplace_back([&, i] {
      start.arrive_and_wait();
      body(i);
    });
  }
}

}  // namespace pten::test
