// The memory floor as C functions, which floor.py calls.
#include <memory>

#include "bench/floor.h"

namespace {

std::unique_ptr<pten::bench::Floor> current;

}  // namespace

// Gives the number of loops.
extern "C" size_t PrepareFloor(size_t read_bytes, size_t write_bytes, int threads) {
  current.reset();
  current = std::make_unique<pten::bench::Floor>(read_bytes, write_bytes, threads);
  return pten::bench::FloorLoops().size();
}

extern "C" void RunFloor(int loop) {
  current->Run(pten::bench::FloorLoops()[static_cast<size_t>(loop)]);
}
