#pragma once

#include <Python.h>
#include <unistd.h>

#include <cstdint>

namespace pten::python {

// Less work than this takes microseconds, while winning the GIL back can take milliseconds.
inline constexpr int64_t kMostElementsUnderGil = 1 << 12;

// Lets other Python threads run for as long as it lives.
class ReleasedGil {
 public:
  explicit ReleasedGil(bool release = true) : state_(release ? PyEval_SaveThread() : nullptr) {}
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

  ~ReleasedGil() {
    try {
      if (state_ != nullptr) PyEval_RestoreThread(state_);
    } catch (...) {
      // Before 3.14, Python ends a daemon thread at exit by unwinding its stack, which would abort
      // the process here. Later versions park the thread, and so does this.
      while (true) pause();
    }
  }

 private:
  PyThreadState* state_;
};

}  // namespace pten::python
