// Registering kernels from outside the library, and calling them typed and boxed.
#include "pten/api/all.h"
#include "pten/tests/support/counting.h"
#include "pten/tests/support/errors.h"

namespace {

using pten::DenseTensor;

template <class T, class Context>
void ScaleKernel(const Context& ctx, const DenseTensor& x, float factor, DenseTensor* out) {
  T* result = ctx.template Alloc<T>(&out->Resize(x.dims()));
  for (int64_t i = 0; i < x.numel(); ++i) result[i] = static_cast<T>(x.data<T>()[i] * factor);
}

// Has a parameter of every kind, with the roles interleaved, and reports them as shapes.
template <class Context>
void EchoKernel(const Context& /*ctx*/, const std::vector<const DenseTensor*>& list,
                const pten::IntArray& shape, const std::optional<DenseTensor>& optional,
                const pten::SelectedRows& sparse, DenseTensor* out, int number,
                std::vector<DenseTensor*> outs) {  // NOLINT(performance-unnecessary-value-param)
  out->Resize({shape[0], optional ? optional->numel() : 0, sparse.height(), number});
  for (size_t i = 0; i < outs.size(); ++i) outs[i]->Resize(list[i]->dims());
}

}  // namespace

PT_REGISTER_KERNEL(test_scale, CPU, ALL_LAYOUT, ScaleKernel, float, pten::TypeList<double>) {}

PD_REGISTER_KERNEL(test_scale, CPU, NHWC, ScaleKernel, float, double) {
  if (kernel_key.dtype() == pten::DataType::FLOAT64) kernel->InputAt(0).AcceptStrides();
  kernel->OutputAt(0).SetDataType(kernel_key.dtype()).SetDataLayout(pten::DataLayout::NCHW);
}

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(test_echo, CPU, ALL_LAYOUT, EchoKernel) {}

namespace pten {
namespace {

using testing::ElementsAre;

const Kernel& Lookup(const char* name, DataType dtype = DataType::FLOAT32,
                     DataLayout layout = DataLayout::NCHW) {
  return KernelFactory::Instance().Kernels(name).At({Backend::CPU, layout, dtype});
}

class KernelCall : public testing::Test {
 protected:
  std::vector<float> Result() const { return {out.data<float>(), out.data<float>() + out.numel()}; }

  KernelContext Box(const TensorBase* input, const Attribute& factor) {
    KernelContext arguments(&context);
    arguments.EmplaceBackInput(input);
    arguments.EmplaceBackAttr(factor);
    arguments.EmplaceBackOutput(&out);
    return arguments;
  }

  const Kernel& scale = Lookup("test_scale");
  const CPUContext context;
  const DenseTensor x = static_cast<const DenseTensor&>(*test::Counting({3}).impl());
  DenseTensor out;
};

TEST(KernelRegistration, AddsAKernelForEachType) {
  const KernelFactory& factory = KernelFactory::Instance();
  EXPECT_EQ(factory.Kernels("test_scale").DebugString(),
            "(CPU, ALL_LAYOUT): float32, float64; (CPU, NHWC): float32, float64");
  EXPECT_EQ(factory.SelectKernelMap("test_echo").size(), 15);
}

TEST(KernelRegistration, RunsTheBodyForEachKey) {
  for (const DataType dtype : {DataType::FLOAT32, DataType::FLOAT64}) {
    const Kernel& kernel = Lookup("test_scale", dtype, DataLayout::NHWC);
    EXPECT_EQ(kernel.inputs()[0].strided, dtype == DataType::FLOAT64);
    EXPECT_EQ(kernel.inputs()[0].layout, DataLayout::NHWC);
    EXPECT_EQ(kernel.outputs()[0].layout, DataLayout::NCHW);
    EXPECT_EQ(kernel.outputs()[0].dtype, dtype);
  }
}

TEST(KernelRegistration, RefusesAnArgumentThatTheKernelLacks) {
  Kernel kernel = Lookup("test_scale");
  EXPECT_ERROR(kOutOfRange, "input 1", kernel.InputAt(1));
  EXPECT_ERROR(kOutOfRange, "output 1", kernel.OutputAt(1));
}

template <class Context, class Factor = float>
using ScaleFn = void (*)(const Context&, const DenseTensor&, Factor, DenseTensor*);

TEST_F(KernelCall, TypedWithEitherContext) {
  scale.GetVariadicKernelFn<ScaleFn<CPUContext>>()(context, x, 2, &out);
  EXPECT_THAT(Result(), ElementsAre(0, 2, 4));
  scale.GetVariadicKernelFn<ScaleFn<DeviceContext>>()(context, x, 3, &out);
  EXPECT_THAT(Result(), ElementsAre(0, 3, 6));
}

TEST_F(KernelCall, TypedRefusesAnotherSignature) {
  EXPECT_ERROR(kInvalidArgument, "double, pten::DenseTensor*)",
               scale.GetVariadicKernelFn<ScaleFn<CPUContext, double>>());
  EXPECT_ERROR(kNotFound, "empty", Kernel().GetVariadicKernelFn<ScaleFn<CPUContext>>());
}

TEST_F(KernelCall, ABuiltInKernelIsLookedUpOnceAndReused) {
  auto* const add_kernel = KernelFor<ops::add>(context, DataType::FLOAT32);
  ArithmeticInferMeta(x.meta(), x.meta(), out.mutable_meta());
  add_kernel(context, x, x, &out);
  const void* memory = out.data();
  add_kernel(context, out, x, &out);
  EXPECT_THAT(Result(), ElementsAre(0, 3, 6));
  EXPECT_EQ(out.data(), memory);
}

TEST_F(KernelCall, BoxedConvertsAttributes) {
  KernelContext arguments = Box(&x, 2);
  scale(&arguments);
  EXPECT_THAT(Result(), ElementsAre(0, 2, 4));
}

TEST_F(KernelCall, BoxedTakesEveryKindOfArgument) {
  const SelectedRows sparse({}, 10);
  for (const DenseTensor* optional : {&x, static_cast<const DenseTensor*>(nullptr)}) {
    DenseTensor first;
    DenseTensor second;
    KernelContext arguments(&context);
    arguments.EmplaceBackInputs({&x, &x});
    arguments.EmplaceBackInput(optional);
    arguments.EmplaceBackInput(&sparse);
    arguments.EmplaceBackAttr({5, 6});
    arguments.EmplaceBackAttr(7);
    arguments.EmplaceBackOutput(&out);
    arguments.EmplaceBackOutputs({&first, &second});
    Lookup("test_echo")(&arguments);
    EXPECT_EQ(out.dims(), DDim({5, optional != nullptr ? 3 : 0, 10, 7}));
    EXPECT_EQ(second.dims(), x.dims());
  }
}

TEST_F(KernelCall, BoxedRefusesArgumentsThatDoNotFit) {
  const auto call = [&](KernelContext arguments) { scale(&arguments); };
  const SelectedRows sparse;
  EXPECT_ERROR(kInvalidArgument, "but got 0, 0 and 0", call(KernelContext(&context)));
  EXPECT_ERROR(kInvalidArgument, "but got null", call(Box(nullptr, 2)));
  EXPECT_ERROR(kInvalidArgument, "but got a SelectedRows", call(Box(&sparse, 2)));
  EXPECT_ERROR(kInvalidArgument, "float32, but got \"two\"", call(Box(&x, "two")));

  const Kernel on_gpu = Kernel::Make<ScaleKernel<float, DeviceContext>>(
      {Backend::GPU, DataLayout::ALL_LAYOUT, DataType::FLOAT32});
  KernelContext arguments = Box(&x, 2);
  EXPECT_ERROR(kInvalidArgument, "cannot run on a context for cpu", on_gpu(&arguments));
}

}  // namespace
}  // namespace pten
