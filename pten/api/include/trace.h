// An opt-in record of each operator call. PTEN_TRACE=1 in the environment prints it to stderr.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "pten/core/kernel_key.h"
#include "pten/core/macros.h"
#include "pten/core/meta_tensor.h"

namespace pten {

/// One call that succeeded. A cast or copy made on its behalf is an earlier event of its own.
struct TraceEvent {
  std::string op;
  KernelKey key;                ///< That of the kernel that ran.
  std::string instruction_set;  ///< That of the context: "avx2", for example.
  std::vector<MetaTensor> inputs;
  std::vector<MetaTensor> outputs;
  int64_t nanoseconds = 0;  ///< For the whole call, infermeta and allocation included.

  /// "add (CPU, ALL_LAYOUT, float32) avx2 float32[2, 3], float32[3] -> float32[2, 3] 0.4 us".
  PT_API std::string DebugString() const;
  PT_PRINTABLE(TraceEvent);
};

/// Runs on the thread that made the call, so on several at once if they all call operators. The
/// operators that a sink itself calls are not traced.
using TraceSink = std::function<void(const TraceEvent&)>;

/// Sends every event in the process to `sink`, or with `nullptr` stops tracing. Returns the
/// previous sink, which calls in flight on other threads may still reach.
PT_API TraceSink set_trace_sink(TraceSink sink);

/// The sink that PTEN_TRACE installs: a line on stderr.
PT_API void PrintTraceEvent(const TraceEvent& event);

}  // namespace pten
