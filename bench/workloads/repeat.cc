#include <cstddef>
#include <utility>

#include "bench/workload.h"

namespace pten::bench {
namespace {

using enum DataType;

Workload Tile(std::string name, const Input& input, const IntArray& repeats) {
  return {std::move(name), {input}, [=](const Tensors& in) { return tile(in[0], repeats); }};
}

Workload Meshgrid(std::string name, const DDim& grid) {
  Workload workload = {std::move(name), {}, [](const Tensors& in) { return meshgrid(in)[0]; }};
  for (const int64_t size : grid) workload.inputs.push_back({FLOAT32, {size}});
  workload.write_bytes = static_cast<size_t>(grid.size() * product(grid)) * sizeof(float);
  return workload;
}

Tensor Fill(const Tensors& in) {
  return fill_constant_batch_size_like(in[0], {-1, 8, 2048, 128}, FLOAT32, 1.5);
}

const Family kRepeat("repeat", {
                                   Tile("tile_gqa", {FLOAT32, {8, 1, 512, 128}}, {1, 4, 1, 1}),
                                   Tile("tile_image", {UINT8, {251, 333, 3}}, {4, 4, 1}),
                                   Tile("tile_grey_to_rgb", {UINT8, {1080, 1920, 1}}, {1, 1, 3}),
                                   Tile("tile_boxes", {FLOAT32, {100'000, 4}}, {1, 3}),
                                   Tile("tile_colour", {UINT8, {3}}, {1080, 1920, 1}),
                                   Meshgrid("meshgrid", {436, 1024}),
                                   Meshgrid("meshgrid_3d", {161, 161, 9}),
                                   {"fill", {{INT64, {1, 16}}}, Fill},
                               });

}  // namespace
}  // namespace pten::bench
