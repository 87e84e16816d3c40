#include "pten/kernels/gpu/engine/resize_bytes/tiles.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <optional>

#include "pten/core/ceil_div.h"
#include "pten/kernels/gpu/engine/resize_bytes/tile_plan.h"
#include "pten/kernels/scratch.h"

namespace pten::gpu {
namespace {

using Kind = Runs::Kind;

// Four blocks of this size share a multiprocessor, and leave some of its cache for the taps.
constexpr int kStagedBytes = 20 << 10;
constexpr int kFilteredBytes = 24 << 10;

// Neighbouring tiles filter some rows twice. Room for this many times the taps makes those few.
constexpr int kTapsOfRoom = 3;

// So a tile of one pixel and one channel always fits, and a whole area's sum is exact in float32.
constexpr int kMostTaps = kFilteredBytes / kOctet / static_cast<int>(sizeof(float)) / kTapsOfRoom;

constexpr int kMostOutputs = 1 << 15;
constexpr int kMostChannels = 32;
constexpr int kEnoughTiles = 512;

// A window keeps the tables to a few megabytes, and the pixels that it reads within an int.
constexpr int64_t kWindowWords = 1 << 17;
constexpr double kWindowPixels = 1 << 30;

int RoundedUp(int value, int multiple) { return static_cast<int>(RoundUp(value, multiple)); }

int FilteredSize(funcs::ByteArithmetic arithmetic) {
  if (arithmetic == funcs::ByteArithmetic::kBytePasses) return sizeof(uint8_t);
  return arithmetic == funcs::ByteArithmetic::kOpenCVArea ? sizeof(float) : sizeof(int16_t);
}

bool HasChannelsInnermost(const ByteView& images) {
  return images.channels > 1 && (images.pixel_stride == 0 ||
                                 std::abs(images.channel_stride) < std::abs(images.pixel_stride));
}

// In shared memory a run has `slack` more bytes than it needs, rounded up to `multiple`.
Runs RunsOf(const ByteView& images, Kind kind, int pixels, int channels, int slack, int multiple) {
  Runs runs = {kind, 0, 1, 0, channels, 1};
  runs.pitch = RoundedUp(runs.length(pixels, channels) + slack, multiple);
  if (kind == Kind::kPerChannel) {
    return {kind, images.channel_stride, images.pixel_stride, runs.pitch, 1, runs.pitch};
  }
  if (kind == Kind::kPerPixel) {
    return {kind, images.pixel_stride, images.channel_stride, runs.pitch, runs.pitch, 1};
  }
  return runs;
}

Runs StagedRuns(const ByteView& x, int pixels, int channels) {
  Kind kind = HasChannelsInnermost(x) && channels >= kOctet ? Kind::kPerPixel : Kind::kPerChannel;
  if (x.channel_stride == 1 && x.pixel_stride == channels && x.channels == channels)
    kind = Kind::kOne;
  return RunsOf(x, kind, pixels, channels, kWordBytes - 1, kWordBytes);
}

Runs OutputRuns(const ByteView& out, int pixels, int channels) {
  Kind kind = channels == out.channels ? Kind::kOne : Kind::kPerPixel;
  if (out.channel_stride != 1) kind = Kind::kPerChannel;
  return RunsOf(out, kind, pixels, channels, 0, kOctet);
}

struct Goal {
  int filtered_size;  // Of an element.
  int tiles;          // The fewest that keep the card busy.
};

// Sets the size of a tile, and how it lies in shared memory. Returns false if it does not fit.
bool TrySize(const TileTaps& taps, const Goal& goal, int pixels, int channels, TilePlan& plan) {
  plan.out_runs = OutputRuns(plan.out, pixels, channels);
  plan.slots = static_cast<int>(std::bit_ceil(
      static_cast<unsigned>(plan.out_runs.count(pixels, channels) * plan.out_runs.pitch)));
  const int reach = taps.columns.Reach(pixels);
  if (plan.slots > kTileThreads || reach > kStagedBytes / kOctet) return false;

  plan.staged_runs = StagedRuns(plan.x, reach, channels);
  const int runs = plan.staged_runs.count(reach, channels);
  plan.staged_columns = runs * plan.staged_runs.pitch;
  if (plan.staged_columns > kStagedBytes / kOctet) return false;

  const int row_bytes = plan.slots * goal.filtered_size;
  const int room = kFilteredBytes / row_bytes;
  if (room < std::min(kTapsOfRoom * 2 * taps.rows.pairs, taps.rows.Reach(plan.window_rows))) {
    return false;
  }

  // Short tiles, if tall ones would leave multiprocessors idle.
  const int64_t strips =
      plan.out.batch * CeilDiv(plan.window_pixels, pixels) * CeilDiv(plan.out.channels, channels);
  const auto tallest = static_cast<int>(std::clamp<int64_t>(
      CeilDiv(plan.window_rows, CeilDiv(goal.tiles, strips)), kOctet, kMostOutputs / plan.slots));
  int rows = std::min(tallest, plan.window_rows);
  while (taps.rows.Reach(rows) > room) rows -= static_cast<int>(CeilDiv(rows, 16));
  const auto octets = static_cast<int>(CeilDiv(taps.rows.Reach(rows), kOctet));

  plan.size = {rows, pixels, channels};
  plan.run_words = Divisor<int>(plan.staged_runs.pitch / kWordBytes);
  plan.row_runs = Divisor<int>(runs);
  plan.by_slots = Divisor<int>(plan.slots);
  plan.run_threads = Divisor<int>(plan.out_runs.pitch / kOctet);
  plan.slot_group = Divisor<int>(std::max(plan.out_runs.pixel_step, plan.out_runs.channel_step));
  plan.staged_octets = std::min(octets, kStagedBytes / kOctet / plan.staged_columns);
  plan.filtered_bytes = octets * kOctet * row_bytes;
  return true;
}

// Takes the widest tile that fits. It has several channels only if some tensor interleaves them.
void ChooseSize(const TileTaps& taps, const Goal& goal, TilePlan& plan) {
  const bool interleaves = HasChannelsInnermost(plan.x) || HasChannelsInnermost(plan.out);
  int channels =
      static_cast<int>(std::min<int64_t>(plan.x.channels, interleaves ? kMostChannels : 1));
  for (;; channels = (channels + 1) / 2) {
    const int widest = kTileThreads / channels / kOctet * kOctet;
    for (int pixels = std::min(widest, plan.window_pixels); pixels > 0; pixels /= 2) {
      if (TrySize(taps, goal, pixels, channels, plan)) return;
    }
  }
}

void ResizeWindow(const GPUContext& ctx, const funcs::ByteResize& resize, const DenseTensor& x,
                  const DenseTensor& out, const Window& window) {
  TilePlan plan = {};
  plan.x = ByteView::Of(x);
  plan.out = ByteView::Of(out);
  const TileTaps& taps = TileTaps::Of(resize, window, plan.x.row_stride);
  const Scratch<int32_t> words(ctx, std::ssize(taps.words));
  ctx.Upload(words.data(), taps.words.data(), words.size_bytes());

  plan.x.data = plan.x.at(0, 0, taps.first_pixel, 0);
  plan.out.data = plan.out.at(0, window.rows.begin, window.columns.begin, 0);
  plan.x_width = resize.width.in - taps.first_pixel;
  const auto* memory = static_cast<const uint8_t*>(x.Holder()->ptr());
  const ByteRange readable = SpanOf(x.meta());
  plan.x_begin = memory + readable.begin;
  plan.x_end = memory + readable.end;
  plan.row_offsets = reinterpret_cast<const int64_t*>(words.data());
  plan.row_taps = taps.rows.In(words.data());
  plan.column_taps = taps.columns.In(words.data());
  plan.filter_descale = resize.filter_descale();
  plan.blend_descale = resize.blend_descale();
  plan.area_scale = resize.area_scale();
  plan.window_rows = taps.rows.outputs();
  plan.window_pixels = taps.columns.outputs();

  ChooseSize(taps, {FilteredSize(resize.arithmetic), std::min(kEnoughTiles, ctx.max_blocks())},
             plan);
  plan.runs_align = plan.staged_runs.byte_stride == 1 && plan.x.row_stride % kWordBytes == 0 &&
                    (plan.row_runs.value() == 1 || plan.staged_runs.stride % kWordBytes == 0);
  plan.channel_tiles = Divisor<int64_t>(CeilDiv(plan.out.channels, plan.size.channels));
  plan.pixel_tiles = Divisor<int64_t>(CeilDiv(plan.window_pixels, plan.size.pixels));
  plan.row_tiles = Divisor<int64_t>(CeilDiv(plan.window_rows, plan.size.rows));
  plan.tiles = plan.out.batch * plan.row_tiles.value() * plan.pixel_tiles.value() *
               plan.channel_tiles.value();
  LaunchTiles(ctx, resize.arithmetic, taps.format, plan);
}

int64_t WindowSize(const funcs::ByteAxis& axis) {
  return std::min(kWindowWords / (axis.most_taps() + TapRecord::kHeaderWords),
                  1 + static_cast<int64_t>(kWindowPixels / std::max(axis.ratio, 1.0)));
}

}  // namespace

bool SuitsTiles(const funcs::ByteResize& resize) {
  return std::max(resize.height.most_taps(), resize.width.most_taps()) <= kMostTaps;
}

void ResizeInTiles(const GPUContext& ctx, const funcs::ByteResize& resize, const DenseTensor& x,
                   const DenseTensor& out) {
  const int64_t rows = WindowSize(resize.height);
  const int64_t columns = WindowSize(resize.width);
  for (int64_t top = 0; top < resize.height.out; top += rows) {
    for (int64_t left = 0; left < resize.width.out; left += columns) {
      ResizeWindow(ctx, resize, x, out,
                   {{top, std::min(top + rows, resize.height.out)},
                    {left, std::min(left + columns, resize.width.out)}});
    }
  }
}

}  // namespace pten::gpu
