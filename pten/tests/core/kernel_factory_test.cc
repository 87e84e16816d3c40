#include "pten/core/kernel_factory.h"

#include <atomic>
#include <thread>

#include "pten/tests/support/concurrently.h"
#include "pten/tests/support/errors.h"
#include "pten/tests/support/warning_log.h"

namespace pten {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;

constexpr KernelKey kCpuAny(Backend::CPU, DataLayout::ALL_LAYOUT, DataType::FLOAT32);
constexpr KernelKey kCpuNchw(Backend::CPU, DataLayout::NCHW, DataType::FLOAT32);
constexpr KernelKey kCpuNhwc(Backend::CPU, DataLayout::NHWC, DataType::FLOAT32);
constexpr KernelKey kGpuAny(Backend::GPU, DataLayout::ALL_LAYOUT, DataType::FLOAT32);
constexpr KernelKey kGpuNhwc(Backend::GPU, DataLayout::NHWC, DataType::FLOAT32);

void Unary(const DeviceContext& /*ctx*/, const DenseTensor& /*x*/, DenseTensor* /*out*/) {}
void Nullary(const DeviceContext& /*ctx*/, DenseTensor* /*out*/) {}

// Kernels are never removed, so each run of a test has an operator of its own.
class Registry : public testing::Test {
 protected:
  ~Registry() override { set_fallback_policy(FallbackPolicy::kAllow); }

  void Add(KernelKey key) { factory.Register(name, Kernel::Make<Unary>(key)); }
  KernelResult Select(KernelKey key) const { return factory.SelectKernelOrThrowError(name, key); }
  int64_t Fallbacks() const { return factory.Kernels(name).fallback_count(); }

  static inline int runs = 0;
  const std::string name = "test_op_" + std::to_string(runs++);
  KernelFactory& factory = KernelFactory::Instance();
};

TEST_F(Registry, PrefersTheExactLayoutThenAnyLayoutThenTheCpu) {
  // Each is a better match for kGpuNhwc than the one before.
  for (const KernelKey key : {kCpuAny, kCpuNhwc, kGpuAny, kGpuNhwc}) {
    Add(key);
    const KernelResult result = Select(kGpuNhwc);
    EXPECT_EQ(result.kernel.key(), key);
    EXPECT_EQ(result.has_fallback_cpu, key.backend() == Backend::CPU);
  }
  EXPECT_EQ(Select(kCpuNchw).kernel.key(), kCpuAny);
}

TEST_F(Registry, ALaterKernelForAnyLayoutDoesNotHideAnExactOne) {
  Add(kCpuNhwc);
  const Kernel& exact = Select(kCpuNhwc).kernel;
  EXPECT_FALSE(factory.HasKernel(name, kCpuAny));
  Add(kCpuAny);
  EXPECT_EQ(&Select(kCpuNhwc).kernel, &exact);
}

TEST_F(Registry, AChannelsLastKernelServesEveryRank) {
  const KernelKey volume(Backend::CPU, DataLayout::NDHWC, DataType::FLOAT32);
  Add(kCpuNhwc);
  Add(kCpuAny);
  EXPECT_EQ(Select(volume).kernel.key(), kCpuNhwc);
  EXPECT_EQ(Select({Backend::CPU, DataLayout::NCDHW, DataType::FLOAT32}).kernel.key(), kCpuAny);
  Add(volume);
  EXPECT_EQ(Select(volume).kernel.key(), volume);
}

TEST_F(Registry, CountsLogsOrForbidsTheFallback) {
  const test::WarningLog log;
  Add(kCpuAny);
  Select(kCpuAny);
  Select(kGpuAny);
  EXPECT_EQ(Fallbacks(), 1);
  EXPECT_THAT(log.messages(), ElementsAre());

  EXPECT_EQ(set_fallback_policy(FallbackPolicy::kWarn), FallbackPolicy::kAllow);
  Select(kGpuAny);
  EXPECT_THAT(
      log.messages(),
      ElementsAre(name + ": no kernel for (GPU, ALL_LAYOUT, float32), so it runs on the CPU"));

  set_fallback_policy(FallbackPolicy::kForbid);
  EXPECT_ERROR(kNotFound, "the CPU fallback is forbidden", Select(kGpuAny));
  EXPECT_EQ(Select(kCpuAny).kernel.key(), kCpuAny);
  EXPECT_EQ(Fallbacks(), 2);
}

TEST_F(Registry, AMissListsTheKeysThatExist) {
  EXPECT_ERROR(kNotFound, "under the name \"" + name, Select(kCpuAny));
  Add(kCpuAny);
  Add(kGpuNhwc);
  EXPECT_ERROR(kNotFound,
               name +
                   ": no kernel for (GPU, NCHW, int8); registered are "
                   "(CPU, ALL_LAYOUT): float32; (GPU, NHWC): float32",
               Select({Backend::GPU, DataLayout::NCHW, DataType::INT8}));
  EXPECT_ERROR(kNotFound, "no kernel for (UNDEFINED",
               Select({Backend::UNDEFINED, DataLayout::NCHW, DataType::FLOAT32}));
  EXPECT_ERROR(kNotFound, "(invalid)",
               Select({Backend::CPU, DataLayout::NCHW, static_cast<DataType>(200)}));
}

TEST_F(Registry, SelectKernelNeitherThrowsNorFallsBack) {
  EXPECT_FALSE(factory.SelectKernel(name, kCpuAny).IsValid());
  Add(kCpuAny);
  EXPECT_EQ(factory.SelectKernel(name, kCpuNchw).key(), kCpuAny);
  EXPECT_FALSE(factory.SelectKernel(name, kGpuAny).IsValid());
}

TEST_F(Registry, RefusesADuplicateKey) {
  Add(kCpuAny);
  const Kernel& first = Select(kCpuAny).kernel;
  EXPECT_ERROR(kAlreadyExists, name + ": a kernel for (CPU, ALL_LAYOUT, float32)", Add(kCpuAny));
  EXPECT_EQ(&Select(kCpuAny).kernel, &first);
}

TEST_F(Registry, RefusesASecondSignature) {
  const Kernel other = Kernel::Make<Nullary>(kGpuAny);
  Add(kCpuAny);
  EXPECT_ERROR(kInvalidArgument,
               "does not match void (pten::DeviceContext const&, pten::DenseTensor*)",
               factory.Register(name, other));
  EXPECT_ERROR(kInvalidArgument, "does not match", factory.Declare(name, other.signature()));
  EXPECT_ERROR(kInvalidArgument, "add: its kernels have the signature",
               factory.Register("add", Kernel::Make<Nullary>(kCpuNhwc)));
  EXPECT_FALSE(factory.HasKernel(name, kGpuAny));
}

TEST_F(Registry, ARefusedKernelLeavesNoTrace) {
  EXPECT_ERROR(kNotFound, "the kernel is empty", factory.Register(name, Kernel()));
  EXPECT_ERROR(kInvalidArgument, "dtype",
               Add({Backend::CPU, DataLayout::NCHW, DataType::UNDEFINED}));
  EXPECT_FALSE(factory.kernels().contains(name));
  EXPECT_ERROR(kNotFound, "no kernel is registered", factory.Kernels(name));
}

TEST_F(Registry, ListsKernelsInTheOrderOfTheirKeys) {
  EXPECT_TRUE(factory.SelectKernelMap(name).empty());
  for (const KernelKey key : {kGpuAny, kCpuNhwc, kCpuAny}) Add(key);
  EXPECT_THAT(factory.kernels().at(name), ElementsAre(Key(kCpuAny), Key(kCpuNhwc), Key(kGpuAny)));
  EXPECT_THAT(ToString(factory),
              HasSubstr("\n" + name + " (CPU, ALL_LAYOUT): float32; (CPU, NHWC)"));
  EXPECT_TRUE(factory.kernels().at("interpolate").contains(kCpuAny));
}

TEST_F(Registry, RegistersWhileOtherThreadsSelect) {
  Add(kCpuAny);
  const KernelSet& kernels = factory.Kernels(name);
  std::atomic<bool> done = false;
  test::Concurrently(3, [&](int thread) {
    if (thread == 0) {
      // New names make the factory's table grow under the readers.
      for (int i = 0; i < 100; ++i) {
        factory.Register(name + "_" + std::to_string(i), Kernel::Make<Unary>(kCpuAny));
        if (i == 50) Add(kCpuNhwc);
        std::this_thread::yield();
      }
      done = true;
    }
    do {
      ASSERT_THAT(kernels.At(kCpuNhwc).key(), testing::AnyOf(kCpuAny, kCpuNhwc));
      ASSERT_EQ(&factory.Kernels(name), &kernels);
      std::this_thread::yield();
    } while (!done);
    EXPECT_EQ(kernels.At(kCpuNhwc).key(), kCpuNhwc);
  });
}

}  // namespace
}  // namespace pten
