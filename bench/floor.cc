#include "bench/floor.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <thread>
#include <vector>

#include "pten/api/all.h"

#define HWY_TARGET_INCLUDE "bench/floor-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::bench {
namespace {

template <size_t kStreams, bool kBypassCache>
void RunInterleaved(Traffic traffic) {
  constexpr FloorStyle kStyle = {kStreams, kBypassCache};
  PT_FOR_TARGET(simd_targets().back(), Interleaved<kStyle>)(traffic);
}

void ReadThenMemset(Traffic traffic) {
  RunInterleaved<1, false>({traffic.input, {}});
  std::memset(traffic.output.data(), 1, traffic.output.size());
}

void MemcpyThenRest(Traffic traffic) {
  const size_t common = std::min(traffic.input.size(), traffic.output.size());
  std::memcpy(traffic.output.data(), traffic.input.data(), common);
  ReadThenMemset({traffic.input.subspan(common), traffic.output.subspan(common)});
}

constexpr FloorLoop kLoops[] = {
    {"read_then_memset", ReadThenMemset},         {"memcpy", MemcpyThenRest},
    {"1_stream", RunInterleaved<1, false>},       {"4_streams", RunInterleaved<4, false>},
    {"1_stream_bypass", RunInterleaved<1, true>}, {"4_streams_bypass", RunInterleaved<4, true>}};

// Whole blocks, so that every access is aligned.
std::span<std::byte> ShareOf(const Tensor& buffer, int index, int count) {
  const size_t share =
      static_cast<size_t>(buffer.numel() / count) / kFloorBlockBytes * kFloorBlockBytes;
  return {static_cast<std::byte*>(buffer.data()) + share * static_cast<size_t>(index), share};
}

}  // namespace

std::span<const FloorLoop> FloorLoops() { return kLoops; }

void TimeFloor(benchmark::State& state, const FloorLoop& loop, size_t read_bytes,
               size_t write_bytes, int threads) {
  const Tensor input = full({static_cast<int64_t>(read_bytes)}, 1, DataType::UINT8);
  const Tensor output = full({static_cast<int64_t>(write_bytes)}, 1, DataType::UINT8);
  const auto run_share = [&](int index) {
    loop.run({ShareOf(input, index, threads), ShareOf(output, index, threads)});
    benchmark::ClobberMemory();
  };

  alignas(64) std::atomic<int64_t> started = 0;
  alignas(64) std::atomic<int64_t> finished = 0;
  std::vector<std::jthread> helpers;
  for (int index = 1; index < threads; ++index) {
    helpers.emplace_back([&, index](const std::stop_token& stop) {
      for (int64_t done = 0; !stop.stop_requested();) {
        if (started == done) continue;
        run_share(index);
        ++done;
        ++finished;
      }
    });
  }
  const auto run = [&] {
    const int64_t round = ++started;
    run_share(0);
    while (finished < round * (threads - 1)) std::this_thread::yield();
  };

  for (int i = 0; i < kWarmUpCalls; ++i) run();
  while (state.KeepRunning()) run();
}

}  // namespace pten::bench
