#include "pten/tests/support/scratch_limit.h"

#include <algorithm>
#include <cstdint>
#include <memory>

namespace pten::test {
namespace {

int64_t BytesOf(const Tensor& tensor) { return tensor.numel() * ElementSize(tensor.dtype()); }

// Finds the peak that `threads` would reach if they all reached their own at once.
class PeakMeter final : public Allocator, public Executor {
 public:
  explicit PeakMeter(int threads) : threads_(threads) {}

  std::shared_ptr<Allocation> Allocate(size_t bytes) override {
    const std::shared_ptr<Allocation> memory = source_->Allocate(bytes);
    if (memory == nullptr) return nullptr;
    const int64_t charge = static_cast<int64_t>(bytes) * running_;
    peak_ = std::max(peak_, in_use_ += charge);
    return std::make_shared<ExternalAllocation>(memory->ptr(), bytes, memory->place(),
                                                [this, memory, charge] { in_use_ -= charge; });
  }

  int num_threads() const override { return threads_; }

  void Run(int count, FunctionRef<void()> work) override {
    running_ = count;
    work();
    running_ = 1;
  }

  int64_t peak() const { return peak_; }

 private:
  Allocator* const source_ = CPUContext::Current().allocator();
  const int threads_;
  int running_ = 1;
  int64_t in_use_ = 0;
  int64_t peak_ = 0;
};

}  // namespace

testing::AssertionResult ScratchIsWithinLimit(const std::vector<Tensor>& inputs,
                                              const std::function<Tensor()>& call) {
  int64_t limit = 16 << 20;
  for (const Tensor& input : inputs) limit += BytesOf(input);
  for (const int threads : {1, 128}) {
    PeakMeter meter(threads);
    const CPUScope scope({.allocator = &meter, .executor = &meter});
    const int64_t result_bytes = BytesOf(call());
    const int64_t scratch = meter.peak() - result_bytes;
    if (scratch > limit) {
      return testing::AssertionFailure() << "with " << threads << " threads the scratch space is "
                                         << scratch << " bytes, and the limit is " << limit;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace pten::test
