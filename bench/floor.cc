#include "bench/floor.h"

#include <algorithm>
#include <cstring>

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

Floor::Floor(size_t read_bytes, size_t write_bytes, int threads)
    : input_(full({static_cast<int64_t>(read_bytes)}, 1, DataType::UINT8)),
      output_(full({static_cast<int64_t>(write_bytes)}, 1, DataType::UINT8)),
      threads_(threads) {
  for (int index = 1; index < threads; ++index) {
    helpers_.emplace_back([this, index](const std::stop_token& stop) { Help(index, stop); });
  }
}

void Floor::Run(const FloorLoop& loop) {
  loop_ = &loop;
  const int64_t round = ++started_;
  RunShare(0);
  while (finished_ < round * (threads_ - 1)) std::this_thread::yield();
}

void Floor::RunShare(int index) const {
  loop_->run({ShareOf(input_, index, threads_), ShareOf(output_, index, threads_)});
  benchmark::ClobberMemory();
}

void Floor::Help(int index, const std::stop_token& stop) {
  for (int64_t done = 0; !stop.stop_requested();) {
    if (started_ == done) continue;
    RunShare(index);
    ++done;
    ++finished_;
  }
}

}  // namespace pten::bench
