#include "pten/api/include/trace.h"

#include <absl/cleanup/cleanup.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <utility>

#include "pten/api/lib/device.h"
#include "pten/api/lib/trace_timer.h"
#include "pten/core/check.h"
#include "pten/core/fork_safe_mutex.h"
#include "pten/core/kernel_registry.h"

namespace pten {
namespace {

// Shared, so that a sink can be replaced while another thread is inside it.
struct CurrentSink {
  static CurrentSink& Instance() {
    static auto* const instance = new CurrentSink;  // Never destroyed: calls may outlive main.
    return *instance;
  }

  std::mutex& mutex = ForkSafeMutex<CurrentSink>();
  std::shared_ptr<const TraceSink> sink;
};

PT_DETAIL_REGISTRAR void TraceIfTheEnvironmentSays() {
  const char* setting = std::getenv("PTEN_TRACE");
  if (setting != nullptr && *setting != '\0' && std::string_view(setting) != "0") {
    set_trace_sink(PrintTraceEvent);
  }
}

}  // namespace

constinit std::atomic<bool> api::tracing = false;

std::string TraceEvent::DebugString() const {
  return fmt::format("{} {} {} {}{}-> {} {:.1f} us", op, key, instruction_set,
                     fmt::join(inputs, ", "), inputs.empty() ? "" : " ", fmt::join(outputs, ", "),
                     static_cast<double>(nanoseconds) / 1e3);
}

TraceSink set_trace_sink(TraceSink sink) {
  auto other = sink ? std::make_shared<const TraceSink>(std::move(sink)) : nullptr;
  {
    CurrentSink& current = CurrentSink::Instance();
    const std::scoped_lock lock(current.mutex);
    current.sink.swap(other);
    api::tracing = current.sink != nullptr;
  }
  return other != nullptr ? *other : nullptr;
}

void PrintTraceEvent(const TraceEvent& event) {
  std::fputs(fmt::format("pten: {}\n", event).c_str(), stderr);
}

int64_t api::TraceTimer::Now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

TraceEvent api::TraceTimer::Stop(std::string_view op, KernelKey key,
                                 const DeviceContext& context) const {
  const int64_t elapsed = Now() - start_;
  return {std::string(op), key, std::string(InstructionSetOf(context)), {}, {}, elapsed};
}

void api::Report(const TraceEvent& event) {
  static constinit thread_local bool in_sink = false;
  if (std::exchange(in_sink, true)) return;
  const absl::Cleanup leave = [] { in_sink = false; };

  CurrentSink& current = CurrentSink::Instance();
  std::unique_lock lock(current.mutex);
  const std::shared_ptr<const TraceSink> sink = current.sink;
  lock.unlock();
  if (sink != nullptr) (*sink)(event);
}

}  // namespace pten
