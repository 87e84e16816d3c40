// The memory floor: the time to read a workload's input once and write its output once, in warm
// buffers, computing nothing. No one loop is fastest at every size, so the best of six counts.
#pragma once

#include <benchmark/benchmark.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <thread>
#include <vector>

#include "pten/api/all.h"

namespace pten::bench {

struct Traffic {
  std::span<const std::byte> input;
  std::span<std::byte> output;
};

// The loops read and write in blocks of this size.
inline constexpr size_t kFloorBlockBytes = 256;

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
// measured, and they spin for as long as this lives.
class Floor {
 public:
  Floor(size_t read_bytes, size_t write_bytes, int threads);

  void Run(const FloorLoop& loop);

 private:
  void RunShare(int index) const;
  void Help(int index, const std::stop_token& stop);

  const Tensor input_;
  const Tensor output_;
  const int threads_;
  const FloorLoop* loop_ = nullptr;
  std::atomic<int64_t> started_ = 0;
  std::atomic<int64_t> finished_ = 0;
  std::vector<std::jthread> helpers_;
};

}  // namespace pten::bench
