// Threads are fibers, which run until they return or meet others. A lane gets as far ahead of its
// warp, and a warp of its block, as the meetings allow, so that a missing one changes the result
// in at least one of the two orders.
#include "pten/tests/emulator/grid.h"

#include <cuda_runtime.h>

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstring>
#include <span>
#include <vector>

#include "pten/tests/emulator/fault.h"

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

namespace pten::emulator {
namespace {

using boost::context::fiber;

constexpr size_t kLanes = std::tuple_size_v<Meeting>;
constexpr size_t kSharedBytes = 48 << 10;
constexpr size_t kStackBytes = 256 << 10;

size_t CountOf(const dim3& size) { return size_t{size.x} * size.y * size.z; }

uint3 IndexAt(size_t position, const dim3& size) {
  return {static_cast<unsigned>(position % size.x),
          static_cast<unsigned>(position / size.x % size.y),
          static_cast<unsigned>(position / size.x / size.y)};
}

// Each variable is a heap block of its own, so that the sanitizer sees an overrun, and has only the
// alignment that its type promises.
class SharedMemory {
 public:
  void* Find(const void* key, size_t bytes, size_t alignment) {
    const size_t lead = alignment % alignof(std::max_align_t);
    auto variable = std::ranges::find(variables_, key, &Variable::key);
    if (variable == variables_.end()) {
      total_ += bytes;
      if (total_ > kSharedBytes)
        Fault(fmt::format("a block has {} bytes of shared memory", total_));
      variable = variables_.insert(variable, {key, std::vector<uint8_t>(lead + bytes, kPoison)});
    }
    return variable->bytes.data() + lead;
  }

  void Poison() {
    for (Variable& variable : variables_) std::ranges::fill(variable.bytes, kPoison);
  }

 private:
  struct Variable {
    const void* key;
    std::vector<uint8_t> bytes;
  };

  std::vector<Variable> variables_;
  size_t total_ = 0;
};

class Scheduler {
 public:
  static Scheduler& Instance() {
    static auto* const instance = new Scheduler;  // Never destroyed, so no fiber is ever unwound.
    return *instance;
  }

  void RunGrid(const cudaLaunchConfig_t& config, const std::function<void()>& body, bool reverse) {
    gridDim = config.gridDim;
    blockDim = config.blockDim;
    body_ = &body;
    reverse_ = reverse;
    shared_ = {};
    dynamic_shared_ = shared_.Find(this, config.dynamicSmemBytes, alignof(std::max_align_t));
    threads_.resize(CountOf(blockDim));
    for (size_t i = 0; i < threads_.size(); ++i) threads_[i].index = IndexAt(i, blockDim);
    InOrder(CountOf(gridDim), [&](size_t block) {
      blockIdx = IndexAt(block, gridDim);
      RunBlock();
    });
  }

  int MeetBlock(bool vote, Site site) {
    running_->site = site;
    running_->value = vote ? 1 : 0;
    Yield(State::kAtBarrier);
    return votes_;
  }

  const Meeting& MeetWarp(unsigned mask, uint64_t value) {
    if ((mask >> Lane() & 1) == 0) Fault(fmt::format("mask {:#x} lacks lane {}", mask, Lane()));
    running_->mask = mask;
    running_->value = value;
    Yield(State::kInWarpMeeting);
    return meeting_;
  }

  int Lane() const {
    return static_cast<int>(static_cast<size_t>(running_ - &threads_[0]) % kLanes);
  }
  SharedMemory& shared() { return shared_; }
  void* dynamic_shared() const { return dynamic_shared_; }

 private:
  enum class State : uint8_t { kReady, kInWarpMeeting, kAtBarrier, kReturned };

  struct Thread {
    uint3 index = {};
    State state = State::kReady;
    fiber stack;  // Held from its start to its return.
    Site site = {};
    unsigned mask = 0;
    uint64_t value = 0;
  };

  void InOrder(size_t count, const auto& visit) const {
    for (size_t i = 0; i < count; ++i) visit(reverse_ ? count - 1 - i : i);
  }

  void RunBlock() {
    shared_.Poison();
    do {
      for (Thread& thread : threads_) thread.state = State::kReady;
      InOrder((threads_.size() + kLanes - 1) / kLanes, [&](size_t warp) {
        const std::span rest = std::span(threads_).subspan(warp * kLanes);
        RunWarp(rest.first(std::min(rest.size(), kLanes)));
      });
    } while (MeetsAtBarrier());
  }

  void RunWarp(std::span<Thread> lanes) {
    do {
      InOrder(lanes.size(), [&](size_t lane) {
        if (lanes[lane].state == State::kReady) Resume(lanes[lane]);
      });
    } while (MeetsInWarp(lanes));
  }

  // Releases one meeting whose lanes have all come. Returns false if no lane is waiting for one.
  bool MeetsInWarp(std::span<Thread> lanes) {
    bool is_anyone_waiting = false;
    for (const Thread& host : lanes) {
      if (host.state != State::kInWarpMeeting) continue;
      is_anyone_waiting = true;
      const auto is_invited = [&](const Thread& lane) {
        return (host.mask >> (&lane - lanes.data()) & 1) != 0 && lane.state != State::kReturned;
      };
      const auto is_late = [&](const Thread& lane) {
        return is_invited(lane) && (lane.state != State::kInWarpMeeting || lane.mask != host.mask);
      };
      if (std::ranges::any_of(lanes, is_late)) continue;
      std::memset(meeting_.data(), kPoison, sizeof(meeting_));
      for (size_t lane = 0; lane < lanes.size(); ++lane) {
        if (!is_invited(lanes[lane])) continue;
        meeting_[lane] = lanes[lane].value;
        lanes[lane].state = State::kReady;
      }
      return true;
    }
    if (is_anyone_waiting) Fault("a warp waits for a lane in its mask that never comes");
    return false;
  }

  // Returns false once every thread has returned.
  bool MeetsAtBarrier() {
    const auto first = std::ranges::find(threads_, State::kAtBarrier, &Thread::state);
    if (first == threads_.end()) return false;
    votes_ = 0;
    for (const Thread& thread : threads_) {
      if (thread.state != State::kAtBarrier || thread.site.line != first->site.line) {
        Fault(fmt::format("thread {} does not reach the barrier at {}:{}", &thread - &threads_[0],
                          first->site.file, first->site.line));
      }
      votes_ += static_cast<int>(thread.value);
    }
    return true;
  }

  void Resume(Thread& thread) {
    if (!thread.stack) thread.stack = TakeStack();
    running_ = &thread;
    threadIdx = thread.index;
    thread.stack = std::move(thread.stack).resume();
    if (thread.state == State::kReturned) idle_.push_back(std::move(thread.stack));
  }

  void Yield(State state) {
    running_->state = state;
    scheduler_ = std::move(scheduler_).resume();
  }

  // A fiber runs one thread after another, so a kernel without meetings needs only one.
  fiber TakeStack() {
    if (idle_.empty()) {
      idle_.emplace_back(std::allocator_arg, boost::context::protected_fixedsize_stack(kStackBytes),
                         [this](fiber&& scheduler) -> fiber {
                           for (scheduler_ = std::move(scheduler);; Yield(State::kReturned)) {
                             (*body_)();
                           }
                         });
    }
    fiber stack = std::move(idle_.back());
    idle_.pop_back();
    return stack;
  }

  const std::function<void()>* body_ = nullptr;
  bool reverse_ = false;
  std::vector<Thread> threads_;
  Thread* running_ = nullptr;
  fiber scheduler_;
  std::vector<fiber> idle_;

  Meeting meeting_ = {};
  int votes_ = 0;
  SharedMemory shared_;
  void* dynamic_shared_ = nullptr;
};

bool Fits(const dim3& size, const dim3& most) {
  return CountOf(size) > 0 && size.x <= most.x && size.y <= most.y && size.z <= most.z;
}

}  // namespace

bool IsWithinLimits(const cudaLaunchConfig_t& config) {
  return Fits(config.gridDim, {INT32_MAX, 65535, 65535}) &&
         Fits(config.blockDim, {1024, 1024, 64}) && CountOf(config.blockDim) <= 1024 &&
         config.dynamicSmemBytes <= kSharedBytes;
}

void RunGrid(const cudaLaunchConfig_t& config, const std::function<void()>& thread, bool reverse) {
  Scheduler::Instance().RunGrid(config, thread, reverse);
}

int MeetBlock(bool vote, Site site) { return Scheduler::Instance().MeetBlock(vote, site); }

const Meeting& MeetWarp(unsigned mask, uint64_t value) {
  return Scheduler::Instance().MeetWarp(mask, value);
}

int Lane() { return Scheduler::Instance().Lane(); }

void* StaticShared(const void* key, size_t bytes, size_t alignment) {
  return Scheduler::Instance().shared().Find(key, bytes, alignment);
}

void* DynamicShared() { return Scheduler::Instance().dynamic_shared(); }

}  // namespace pten::emulator
