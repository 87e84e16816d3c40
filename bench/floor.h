// The memory floor: the time to read a workload's input once and write its output once, in warm
// buffers, computing nothing. No one loop is fastest at every size, so the best of six counts.
#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace pten::bench {

struct Traffic {
  std::span<const std::byte> input;
  std::span<std::byte> output;
};

// The loops read and write in blocks of this size.
inline constexpr size_t kFloorBlockBytes = 256;

// Enough for the caches to settle, for the floor and for pten alike.
inline constexpr int kWarmUpCalls = 3;

struct FloorStyle {
  size_t read_streams;
  bool bypasses_cache;
};

struct FloorLoop {
  std::string_view name;
  void (*run)(Traffic traffic);
};

std::span<const FloorLoop> FloorLoops();

// Each of `threads` threads takes an equal share. They are not pten's, whose cost is being
// measured.
void TimeFloor(benchmark::State& state, const FloorLoop& loop, size_t read_bytes,
               size_t write_bytes, int threads);

}  // namespace pten::bench
