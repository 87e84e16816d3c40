#include "pten/tests/support/harness.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "pten/core/check.h"
#include "pten/tests/emulator/controls.h"

namespace pten::test {
namespace {

// How the work of a call is shared out.
struct Schedule {
  int threads;     // On the CPU. The rest is for a GPU.
  int max_blocks;  // 0 means a full grid.
  bool reverse;
  bool wide_indices;
};

constexpr Schedule kSchedules[] = {
    {1, 0, false, false}, {2, 1, true, false}, {3, 0, true, false}, {8, 3, false, true}};

// Poisons what a GPU kernel allocates, which may else hold the right answer from an earlier run.
class DeviceAllocator final : public Allocator {
 public:
  std::shared_ptr<Allocation> Allocate(size_t bytes) override {
    ++allocations;
    std::shared_ptr<Allocation> memory = context_.allocator()->Allocate(bytes);
    if (memory != nullptr && !IsEmulated()) {
      context_.Upload(memory->ptr(), std::vector(bytes, kPoison).data(), bytes);
    }
    return memory;
  }

  int allocations = 0;

 private:
  const GPUContext& context_ = GPUContext::Current();
};

// Thrown at the first broken promise, which spares every step of a run from passing it up.
struct Failure {
  std::string message;
};

void Require(bool condition, const char* message) {
  if (!condition) throw Failure{message};
}

void Require(const testing::AssertionResult& result) {
  if (!result) throw Failure{result.message()};
}

// A case with its inputs placed in memory, ready to run many times.
class Arrangement {
 public:
  // `expected` is the reference for `values`.
  Arrangement(const OpUnderTest& op, const Arrays& values, const Array& expected,
              std::vector<Form> forms, Guard guard)
      : op_(op), values_(values), expected_(expected), forms_(std::move(forms)), guard_(guard) {
    for (size_t k = 0; k < values.size(); ++k) {
      const GuardedTensor& input = inputs_.emplace_back(values[k], forms_[k], guard);
      const std::span<const std::byte> memory = input.memory();
      snapshots_.emplace_back(memory.begin(), memory.end());
    }
    if (std::any_of(forms_.begin(), forms_.end(), IsBroadcast)) {
      Arrays broadcast;
      for (const Tensor& tensor : tensors()) broadcast.push_back(Read(tensor));
      broadcast_expected_ = op.reference(broadcast);
    }
  }

  void RunIntoNew(const Schedule& schedule) const {
    OnEachTarget(schedule, "a new tensor", [&](const Allocations& allocations) {
      const Tensor result = Call(tensors(), nullptr);
      Check(result);
      if (op_.result == Result::kView) {
        Require(allocations() == 0 && SharesMemory(result, inputs_[0].tensor()),
                "the result is not a view");
      } else if (op_.result != Result::kViewOrCopy) {
        Require(result.is_contiguous(), "the result is not contiguous");
        for (const Tensor& input : tensors()) {
          Require(!SharesMemory(result, input), "the result shares the memory of an input");
        }
      }
    });
  }

  void RunIntoOut(const Schedule& schedule, Form form) const {
    if (op_.result == Result::kView || op_.result == Result::kViewOrCopy || IsBroadcast(form)) {
      return;
    }
    OnEachTarget(schedule, fmt::format("an out that is {}", form), [&](const Allocations&) {
      RunInto(GuardedTensor(MetaTensor(expected_.dtype, expected_.shape), form, guard_));
    });
  }

  void RunInPlace(const Schedule& schedule) const {
    if (op_.result != Result::kElementwise) return;
    for (size_t k = 0; k < values_.size(); ++k) {
      const Array& values = values_[k];
      const bool fits = values.dtype == expected_.dtype && values.shape == expected_.shape;
      if (!fits || IsBroadcast(forms_[k])) continue;
      OnEachTarget(schedule, fmt::format("input {}", k), [&](const Allocations&) {
        RunInto(GuardedTensor(values, forms_[k], guard_), k);
      });
    }
  }

 private:
  using Allocations = FunctionRef<int()>;  // How many the run has made so far.
  using Run = FunctionRef<void(const Allocations&)>;

  const Array& expected() const { return broadcast_expected_ ? *broadcast_expected_ : expected_; }

  Tensor Call(const Tensors& inputs, Tensor* out) const {
    const int64_t waits = HostWaits();
    Tensor result = op_.call(inputs, out);
    Require(op_.waits || HostWaits() == waits, "the call waited for the device");
    Require(result.place() == TestPlace(), "the result is on another device");
    return result;
  }

  // A tolerance does not excuse a result that changes with the threads or the blocks.
  void Check(const Tensor& result) const {
    const int target = TestsGpu() ? static_cast<int>(GPUContext::Current().wide_indices())
                                  : static_cast<int>(CPUContext::Current().simd_target());
    if (const auto earlier = accepted_.find(target); earlier != accepted_.end()) {
      return Require(Holds(result, earlier->second, Match::kAnyNaN) << ", as in an earlier run");
    }
    Require(Holds(result, expected(), op_.match));
    if (op_.match == Match::kClose) accepted_.emplace(target, Read(result));
  }

  Tensors tensors() const {
    Tensors tensors;
    for (const GuardedTensor& input : inputs_) tensors.push_back(input.tensor());
    return tensors;
  }

  void RunInto(GuardedTensor target, std::optional<size_t> as_input = std::nullopt) const {
    Tensors inputs = tensors();
    if (as_input) inputs[*as_input] = target.tensor();
    Tensor out = target.tensor();
    Require(Call(inputs, &out).impl() == target.tensor().impl(), "out was not returned");
    Require(Holds(target.tensor(), expected(), op_.match));
    Require(target.OnlyElementsWereWritten(), "memory around the elements of out was written");
  }

  void OnEachTarget(const Schedule& schedule, const std::string& destination, Run run) const {
    if (TestsGpu()) return OnGpu(schedule, destination, run);
    for (const SimdTarget target : simd_targets()) {
      GuardedAllocator allocator(guard_);
      const CPUScope scope(
          {.max_threads = schedule.threads, .allocator = &allocator, .simd = target});
      Attempt(fmt::format("{}, on {}, with {} threads", destination, target, schedule.threads),
              [&] {
                run([&] { return allocator.allocations(); });
                Require(!allocator.saw_overrun(), "memory around an allocation was written");
              });
    }
  }

  void OnGpu(const Schedule& schedule, const std::string& destination, Run run) const {
    DeviceAllocator allocator;
    const GPUScope scope({.allocator = &allocator,
                          .max_blocks = schedule.max_blocks,
                          .wide_indices = schedule.wide_indices});
    if (IsEmulated()) emulator::ReverseThreads(schedule.reverse);
    Attempt(fmt::format("{}, on the GPU, with up to {} blocks, {}-bit indices and threads {}",
                        destination, scope.context().max_blocks(), schedule.wide_indices ? 64 : 32,
                        schedule.reverse ? "reversed" : "in order"),
            [&] { run([&] { return allocator.allocations; }); });
  }

  void Attempt(const std::string& how, FunctionRef<void()> run) const {
    const auto fail = [&](std::string_view reason) {
      throw Failure{fmt::format("{}\n  inputs: {}\n  into {}", reason, DescribeInputs(), how)};
    };
    try {
      run();
      for (size_t k = 0; k < inputs_.size(); ++k) Require(IsUnchanged(k), "an input was written");
    } catch (const Failure& failure) {
      fail(failure.message);
    } catch (const Error& error) {
      fail(error.what());
    }
  }

  bool IsUnchanged(size_t k) const {
    const std::vector<std::byte>& before = snapshots_[k];
    return before.empty() ||
           std::memcmp(before.data(), inputs_[k].memory().data(), before.size()) == 0;
  }

  std::string DescribeInputs() const {
    std::vector<std::string> items;
    for (size_t k = 0; const Tensor& input : tensors()) {
      items.push_back(fmt::format("{} {}, {} (strides {})", input.meta(), input.layout(),
                                  forms_[k++], input.strides()));
    }
    return fmt::to_string(fmt::join(items, "; "));
  }

  const OpUnderTest& op_;
  const Arrays& values_;
  const Array& expected_;
  std::optional<Array> broadcast_expected_;
  std::vector<Form> forms_;
  Guard guard_;
  std::vector<GuardedTensor> inputs_;
  std::vector<std::vector<std::byte>> snapshots_;
  mutable std::map<int, Array> accepted_;
};

void Sweep(const OpUnderTest& op, const Arrays& inputs, const std::vector<Form>& forms) {
  const Array expected = op.reference(inputs);
  // Starting from the size of the case spreads the schedules over a table's cases too.
  auto turn = static_cast<size_t>(expected.size() % 7);
  const auto next_schedule = [&] { return kSchedules[turn++ % std::size(kSchedules)]; };
  const auto all = [&](Form form) { return std::vector(inputs.size(), form); };

  const Arrangement plain(op, inputs, expected, all(forms[0]), Guard::kAfter);
  for (const Schedule& schedule : kSchedules) plain.RunIntoNew(schedule);
  for (const Form form : forms) {
    plain.RunIntoOut(next_schedule(), form);

    const Arrangement at_end(op, inputs, expected, all(form), Guard::kAfter);
    at_end.RunIntoNew(next_schedule());
    at_end.RunInPlace(next_schedule());
    const Arrangement at_start(op, inputs, expected, all(form), Guard::kBefore);
    if (!TestsGpu()) at_start.RunIntoNew(next_schedule());
    at_start.RunIntoOut(next_schedule(), form);

    for (size_t k = 0; k < inputs.size() && inputs.size() > 1 && form != forms[0]; ++k) {
      std::vector<Form> mixed = all(forms[0]);
      mixed[k] = form;
      Arrangement(op, inputs, expected, mixed, Guard::kAfter).RunIntoNew(next_schedule());
    }
  }
}

}  // namespace

testing::AssertionResult MatchesReference(const OpUnderTest& op, const Arrays& inputs,
                                          const std::vector<Form>& forms) {
  // A scope can only lower the thread count, so the pool must have the most, on any machine.
  set_num_threads(std::ranges::max(kSchedules, {}, &Schedule::threads).threads);
  testing::AssertionResult result = testing::AssertionSuccess();
  try {
    Sweep(op, inputs, forms);
  } catch (const Failure& failure) {
    result = testing::AssertionFailure() << failure.message;
  }
  set_num_threads(0);
  return result;
}

std::vector<IntArray> SpellingsOf(const std::vector<int64_t>& values) {
  std::vector<Number> numbers;
  DataType narrow = DataType::INT32;
  for (const int64_t value : values) {
    numbers.emplace_back(static_cast<Real>(value));
    if (!std::in_range<int32_t>(value)) narrow = DataType::INT64;
  }
  Tensors list;  // Of shapes [] and [1] in turn.
  for (const Number& number : numbers) {
    const DDim shape = DDim::Filled(static_cast<int>(list.size() % 2), 1);
    list.push_back(TensorOf(Reshape(FromValues(narrow, {number}), shape)));
  }
  return {values, TensorOf(FromValues(narrow, numbers)),
          TensorOf(FromValues(DataType::INT64, numbers), Form::kMirrored), list};
}

}  // namespace pten::test
