// Shapes and grids like those of real models.
#include <cmath>
#include <numbers>
#include <utility>

#include "bench/workload.h"

namespace pten::bench {
namespace {

double SignedNoise(int64_t i) { return 2 * Noise(i) - 1; }

// The coordinate of a pixel's centre, with align_corners.
double CoordinateOf(double pixel, int64_t size) {
  return 2 * pixel / static_cast<double>(size - 1) - 1;
}

// Image n is read at the 9 x 9 points around its own pixel n, moved by a flow.
Input Neighbourhoods(int64_t height, int64_t width) {
  return {DataType::FLOAT32, {height * width, 9, 9, 2}, [=](int64_t i) {
            const int64_t n = i / 162;
            const bool is_x = i % 2 == 0;
            const int64_t pixel = is_x ? n % width + i / 18 % 9 : n / width + i / 2 % 9;
            const double flow = 4 * SignedNoise(2 * n + i % 2);
            return CoordinateOf(static_cast<double>(pixel - 4) + flow, is_x ? width : height);
          }};
}

Input Scattered(const DDim& shape) {
  return {DataType::FLOAT32, shape, [](int64_t i) { return 1.05 * SignedNoise(i); }};
}

// Each image is turned and zoomed.
Input Affine(int64_t images, int64_t side) {
  return {DataType::FLOAT32, {images, side, side, 2}, [=](int64_t i) {
            const int64_t n = i / (2 * side * side);
            const int64_t row = i / 2 / side % side;
            const double x = CoordinateOf(static_cast<double>(i / 2 % side), side);
            const double y = CoordinateOf(static_cast<double>(row), side);
            const double angle = 0.5 * SignedNoise(2 * n) - (i % 2 == 0 ? 0 : std::numbers::pi / 2);
            return (0.8 + 0.4 * Noise(2 * n + 1)) * (x * std::cos(angle) - y * std::sin(angle));
          }};
}

// Each pixel moves smoothly, by at most `amplitude` pixels.
Input Flow(const DDim& shape, double amplitude) {
  const int axes = shape.size() - 2;
  return {DataType::FLOAT32, shape, [=](int64_t i) {
            const int own_axis = axes - static_cast<int>(i % axes);
            double phase = Noise(own_axis);
            double pixel = 0;
            int64_t rest = i / axes;
            for (int axis = axes; axis > 0; rest /= shape[axis--]) {
              const auto index = static_cast<double>(rest % shape[axis]);
              phase += index / static_cast<double>(shape[axis]);
              if (axis == own_axis) pixel = index;
            }
            const double shift = amplitude * std::sin(2 * std::numbers::pi * phase);
            return CoordinateOf(pixel + shift, shape[own_axis]);
          }};
}

Workload Sample(std::string name, const DDim& shape, const Input& grid, bool align_corners,
                DataLayout format = DataLayout::NCHW, GridMode mode = GridMode::kBilinear) {
  const auto call = [=](const Tensors& in) {
    return grid_sample(in[0], in[1], mode, GridPadding::kZeros, align_corners, format);
  };
  return {std::move(name), {{DataType::FLOAT32, shape}, grid}, call};
}

// It reads only the cache lines around its points.
Workload Correlation() {
  Workload workload = Sample("raft", {2852, 1, 46, 62}, Neighbourhoods(46, 62), true);
  workload.read_bytes = 4'400'000;
  return workload;
}

const Family kGridSample(
    "grid_sample",
    {
        Correlation(),
        Sample("deform_attn", {8, 32, 80, 80}, Scattered({8, 300, 4, 2}), false),
        Sample("stn", {8, 3, 224, 224}, Affine(8, 224), false),
        Sample("stn_bicubic", {8, 3, 224, 224}, Affine(8, 224), false, DataLayout::NCHW,
               GridMode::kBicubic),
        Sample("flow_nhwc", {1, 180, 320, 64}, Flow({1, 180, 320, 2}, 4), true, DataLayout::NHWC),
        Sample("5d_voxelmorph", {1, 1, 80, 96, 112}, Flow({1, 80, 96, 112, 3}, 3), true),
        Sample("5d_portrait", {1, 32, 16, 64, 64}, Flow({1, 16, 64, 64, 3}, 2), false),
    });

}  // namespace
}  // namespace pten::bench
