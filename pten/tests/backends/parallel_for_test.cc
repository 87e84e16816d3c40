#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <csignal>
#include <latch>
#include <map>
#include <mutex>
#include <set>
#include <stdexcept>
#include <thread>

#include "pten/api/all.h"
#include "pten/tests/support/concurrently.h"
#include "pten/tests/support/errors.h"
#include "pten/tests/support/fresh_process.h"

namespace pten {
namespace {

constexpr int kThreads = 4;

class Threads : public testing::Test {
 protected:
  Threads() { set_num_threads(kThreads); }
  ~Threads() override { set_num_threads(0); }
};

testing::AssertionResult CoversExactly(int64_t count, int64_t grain) {
  std::mutex mutex;
  std::multiset<std::pair<int64_t, int64_t>> ranges;
  ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
    const std::scoped_lock lock(mutex);
    ranges.emplace(begin, end);
  });
  int64_t next = 0;
  for (const auto& [begin, end] : ranges) {
    next = begin == next && begin < end && begin % grain == 0 ? end : -1;
  }
  if (next == count) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << count << " by " << grain << " gave " << testing::PrintToString(ranges);
}

// Calls `body` once on each thread. It never returns unless `threads` of them run at once.
void OnEachOf(int threads, FunctionRef<void()> body) {
  std::latch all_running(threads);
  ParallelFor(threads, 1, [&](int64_t /*begin*/, int64_t /*end*/) {
    all_running.arrive_and_wait();
    body();
  });
}

size_t ThreadsSeenInALongLoop() {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  ParallelFor(1000, 1, [&](int64_t /*begin*/, int64_t /*end*/) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));  // Gives the others time to join.
    const std::scoped_lock lock(mutex);
    seen.insert(std::this_thread::get_id());
  });
  return seen.size();
}

TEST_F(Threads, CoverTheRangeOnceInWholeGrains) {
  for (const int threads : {1, 2, 3, 8}) {
    set_num_threads(threads);
    for (const int64_t count : std::initializer_list<int64_t>{0, 1, 7, 64, 65, 1000, INT64_MAX}) {
      for (const int64_t grain : std::initializer_list<int64_t>{1, 7, 64, INT64_MAX - 1}) {
        EXPECT_TRUE(CoversExactly(count, grain)) << threads << " threads";
      }
    }
  }
}

TEST_F(Threads, RefuseBadArguments) {
  EXPECT_ERROR(kInvalidArgument, "they are -1 and 1", CoversExactly(-1, 1));
  EXPECT_ERROR(kInvalidArgument, "they are 1 and 0", CoversExactly(1, 0));
  EXPECT_ERROR(kInvalidArgument, "but is -1", set_num_threads(-1));
  EXPECT_ERROR(kInvalidArgument, "but is 1025", set_num_threads(kMaxThreads + 1));
  EXPECT_EQ(get_num_threads(), kThreads);
}

TEST_F(Threads, AllRunAtOnceAlsoAfterSleeping) {
  std::atomic<int> calls = 0;
  OnEachOf(kThreads, [&] { ++calls; });
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  OnEachOf(kThreads, [&] { ++calls; });
  EXPECT_EQ(calls, 2 * kThreads);
}

TEST_F(Threads, BeginWithTheSameShareInEveryCall) {
  const auto first_grains = [] {
    std::mutex mutex;
    std::map<std::thread::id, int64_t> firsts;
    std::latch all_running(kThreads);
    ParallelFor(int64_t{100} * kThreads, 1, [&](int64_t begin, int64_t /*end*/) {
      std::unique_lock lock(mutex);
      if (!firsts.emplace(std::this_thread::get_id(), begin).second) return;
      lock.unlock();
      all_running.arrive_and_wait();
    });
    return firsts;
  };
  first_grains();  // Earlier calls may have left two workers with one share in mind.
  const auto firsts = first_grains();
  EXPECT_EQ(firsts.at(std::this_thread::get_id()), 0);
  std::set<int64_t> begins;
  for (const auto& [thread, begin] : firsts) begins.insert(begin);
  EXPECT_EQ(begins, (std::set<int64_t>{0, 100, 200, 300}));
  for (int call = 0; call < 20; ++call) EXPECT_EQ(first_grains(), firsts);
}

TEST_F(Threads, LeaveOneGrainToTheCaller) {
  std::thread::id runner;
  ParallelFor(10, 10, [&](int64_t, int64_t) { runner = std::this_thread::get_id(); });
  EXPECT_EQ(runner, std::this_thread::get_id());
}

TEST_F(Threads, AreLimitedByAScopeAndByASmallerPool) {
  for (const int limit : {1, 2}) {
    const CPUScope scope({.max_threads = limit});
    EXPECT_LE(ThreadsSeenInALongLoop(), limit);
  }
  OnEachOf(kThreads, [] {});
  set_num_threads(2);
  EXPECT_LE(ThreadsSeenInALongLoop(), 2);
}

TEST_F(Threads, PassAnExceptionToTheCallerAndCarryOn) {
  const std::thread::id caller = std::this_thread::get_id();
  const auto throw_on_workers = [&] {
    if (std::this_thread::get_id() != caller) throw std::range_error("on a worker");
  };
  EXPECT_THROW(OnEachOf(kThreads, throw_on_workers), std::range_error);
  EXPECT_EQ(CPUContext::Current().num_threads(), kThreads);
  EXPECT_TRUE(CoversExactly(1000, 1));
}

TEST_F(Threads, RunANestedLoopThemselvesInTheCallersContext) {
  const CPUScope scope({.simd = SimdTarget::kBaseline});
  const CPUContext* context = &CPUContext::Current();
  OnEachOf(kThreads, [&] {
    EXPECT_EQ(&CPUContext::Current(), context);
    EXPECT_EQ(context->num_threads(), 1);
    EXPECT_EQ(ThreadsSeenInALongLoop(), 1);
    EXPECT_TRUE(CoversExactly(100, 1));
  });
}

TEST_F(Threads, ServeConcurrentCallers) {
  test::Concurrently(6, [](int caller) {
    for (int i = 0; i < 200; ++i) ASSERT_TRUE(CoversExactly(100 + i, 1 + caller));
  });
}

TEST_F(Threads, RoundAsTheCallerDoes) {
  OnEachOf(kThreads, [] {});
  std::fesetround(FE_UPWARD);
  OnEachOf(kThreads, [] { EXPECT_EQ(std::fegetround(), FE_UPWARD); });
  std::fesetround(FE_TONEAREST);
}

TEST_F(Threads, BlockTheHostsSignalsButNotTheirOwnFaults) {
  const std::thread::id caller = std::this_thread::get_id();
  OnEachOf(kThreads, [&] {
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
    EXPECT_EQ(sigismember(&blocked, SIGINT) == 1, std::this_thread::get_id() != caller);
    EXPECT_EQ(sigismember(&blocked, SIGSEGV), 0);
  });
}

int CpusOfThisThread() {
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof(cpus), &cpus);
  return CPU_COUNT(&cpus);
}

TEST_F(Threads, AreNotPinnedByAPinnedFirstCaller) {
  test::RunIn({}, [] {
    const int all = CpusOfThisThread();
    test::Concurrently(1, [](int /*thread*/) {
      cpu_set_t one = {};
      CPU_SET(sched_getcpu(), &one);
      ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
      OnEachOf(kThreads, [] {});
    });
    OnEachOf(kThreads, [&] { EXPECT_EQ(CpusOfThisThread(), all); });
  });
}

bool AddsOnes() {
  const Tensor ones = full({1 << 17}, 1);
  return add(square(ones), ones).to_vector<float>() == std::vector<float>(1 << 17, 2);
}

testing::AssertionResult AForkedChildAddsAndHasThreads() {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);  // Turns a hang into a failure.
    OnEachOf(kThreads, [] {});
    _exit(AddsOnes() ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return testing::AssertionResult(status == 0) << "the child's status is " << status;
}

TEST_F(Threads, WorkOnBothSidesOfAFork) {
  OnEachOf(kThreads, [] {});
  EXPECT_TRUE(AddsOnes());
  EXPECT_TRUE(AForkedChildAddsAndHasThreads());
  EXPECT_TRUE(AddsOnes());
}

TEST_F(Threads, SurviveAForkWhileAnotherCallerIsBusy) {
  OnEachOf(kThreads, [] {});
  ASSERT_TRUE(AddsOnes());
  std::atomic<bool> done = false;
  test::Concurrently(2, [&](int thread) {
    if (thread == 0) {
      for (int i = 0; i < 10; ++i) EXPECT_TRUE(AForkedChildAddsAndHasThreads());
      done = true;
    }
    while (!done) ParallelFor(kThreads, 1, [](int64_t, int64_t) { cpu_cached_bytes(); });
  });
}

}  // namespace
}  // namespace pten
