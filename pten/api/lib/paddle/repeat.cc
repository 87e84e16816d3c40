#include "pten/api/lib/paddle/dialect.h"

namespace pten::api {
namespace {

void Meshgrid(Translation& call) { call.Pass("X", "inputs"); }

// Here the tensor comes before the list, which is the reverse of reshape.
void Tile(Translation& call) {
  call.Pass("X", "x");
  call.Set("repeat_times",
           GetIntegers(call, {"RepeatTimes", "repeat_times_tensor"}, "repeat_times"));
}

PT_REGISTER_PADDLE_OPS({"meshgrid", "meshgrid", Meshgrid}, {"tile", "tile", Tile});

}  // namespace
}  // namespace pten::api
