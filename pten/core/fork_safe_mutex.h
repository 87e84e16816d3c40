#pragma once

#include <pthread.h>

#include <mutex>

namespace pten {

// The process-wide mutex named by `Tag`. It is held across fork, so that a child never inherits it
// locked by a thread that no longer exists. Its holder must not lock another of these.
template <class Tag>
std::mutex& ForkSafeMutex() {
  static constinit std::mutex mutex;
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  return mutex;
}

}  // namespace pten
