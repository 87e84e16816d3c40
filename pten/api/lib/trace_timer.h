#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "pten/api/include/trace.h"
#include "pten/core/device_context.h"

namespace pten::api {

extern std::atomic<bool> tracing;

// Times a call if tracing is on, and costs it one load if not.
class TraceTimer {
 public:
  TraceTimer() : start_(tracing.load(std::memory_order_relaxed) ? Now() : kOff) {}

  bool is_running() const { return start_ != kOff; }

  // The event, but for its inputs and outputs.
  TraceEvent Stop(std::string_view op, KernelKey key, const DeviceContext& context) const;

 private:
  static constexpr int64_t kOff = -1;

  static int64_t Now();

  int64_t start_;
};

void Report(const TraceEvent& event);

}  // namespace pten::api
