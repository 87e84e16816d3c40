
#include <atomic>

#include "pten/api/all.h"
#include "pten/tests/support/concurrently.h"
#include "pten/tests/support/errors.h"
#include "pten/tests/support/fresh_process.h"

namespace pten {
namespace {

using testing::ElementsAre;
using testing::MatchesRegex;

class Trace : public testing::Test {
 protected:
  ~Trace() override { set_trace_sink(previous); }

  std::vector<std::string> Operators() const {
    std::vector<std::string> names;
    names.reserve(events.size());
    for (const TraceEvent& event : events) names.push_back(event.op);
    return names;
  }

  const Tensor x = full({2, 3}, 1);
  const Tensor halves = full({3}, 1, DataType::FLOAT16);
  std::vector<TraceEvent> events;
  const TraceSink previous =
      set_trace_sink([this](const TraceEvent& event) { events.push_back(event); });
};

TEST_F(Trace, RecordsACallAfterTheCastMadeForIt) {
  const CPUScope scope({.simd = SimdTarget::kBaseline});
  add(x, halves);
  ASSERT_THAT(Operators(), ElementsAre("cast", "add"));
  EXPECT_GE(events[1].nanoseconds, events[0].nanoseconds);
  EXPECT_GT(events[1].nanoseconds, 0);
  events[1].nanoseconds = 1234;
  EXPECT_EQ(ToString(events[1]),
            "add (CPU, ALL_LAYOUT, float32) baseline "
            "float32[2, 3], float16[3] -> float32[2, 3] 1.2 us");
}

TEST_F(Trace, RecordsViewsAndCallsByNameButNotFailures) {
  EXPECT_ERROR(kInvalidArgument, "reshape", reshape(x, {4}));
  transpose(x, {1, 0});
  run_op("reshape2", {{"X", x}}, {{"shape", {6}}});
  EXPECT_THAT(Operators(), ElementsAre("transpose", "reshape"));
}

TEST_F(Trace, StopsAndResumes) {
  const TraceSink recorder = set_trace_sink(nullptr);
  add(x, x);
  EXPECT_EQ(set_trace_sink(recorder), nullptr);
  assign(x);
  EXPECT_THAT(Operators(), ElementsAre("assign"));
}

TEST_F(Trace, ASinkMayCallOperatorsAndReplaceItself) {
  set_trace_sink([this](const TraceEvent& event) {
    assign(x);
    set_trace_sink(nullptr);
    events.push_back(event);
  });
  add(x, x);
  add(x, x);
  EXPECT_THAT(Operators(), ElementsAre("add"));
}

TEST_F(Trace, LosesNoEventWhileThreadsReplaceTheSink) {
  std::atomic<int> count = 0;
  const TraceSink counter = [&](const TraceEvent& /*event*/) { ++count; };
  set_trace_sink(counter);
  test::Concurrently(4, [&](int /*thread*/) {
    for (int i = 0; i < 500; ++i) {
      add(x, x);
      set_trace_sink(counter);
    }
  });
  EXPECT_EQ(count, 2000);
}

TEST(TraceVariable, PrintsEachCallToStderrUnlessZeroOrEmpty) {
  const std::pair<const char*, const char*> cases[] = {
      {"1", R"(pten: full \(CPU, ALL_LAYOUT, float32\) [a-z0-9]+ -> float32\[2\] [0-9.]+ us.)"},
      {"0", ""},
      {"", ""}};
  for (const auto& [setting, output] : cases) {
    test::RunIn({.environment = {{"PTEN_TRACE", setting}}, .error_output = MatchesRegex(output)},
                [] { full({2}, 1); });
  }
}

}  // namespace
}  // namespace pten
