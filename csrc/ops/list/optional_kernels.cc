#include "core/kernel.h"
#include "ops/common/optional.h"

namespace tfcore {
namespace {

const std::vector<Tensor>& InputComponents(const KernelContext& ctx) {
  WithRank(ctx.input(0).shape(), 0, "optional");
  return ctx.object<Optional>(0).components;
}

void FromInputs(KernelContext& ctx) {
  auto optional = MakeRef<Optional>();
  for (int i = 0; i < ctx.num_inputs(); ++i) optional->components.push_back(ctx.input(i));
  ctx.set_output(0, Tensor::OfObject(DType::kVariant, std::move(optional)));
}

void HasValue(KernelContext& ctx) {
  ctx.set_output(0, Tensor::Scalar(!InputComponents(ctx).empty()));
}

void GetValue(KernelContext& ctx) {
  const std::vector<Tensor>& components = InputComponents(ctx);
  TFC_REQUIRE(!components.empty(), "the optional has no value");
  TFC_REQUIRE(std::ssize(components) == ctx.num_outputs(), "the optional has ", components.size(),
              " components, not ", ctx.num_outputs());
  const std::vector<Shape> shapes = ctx.InferShapes();
  for (int i = 0; i < ctx.num_outputs(); ++i) {
    const Tensor& component = components[i];
    TFC_REQUIRE(
        component.dtype() == ctx.output_type(i) && shapes[i].IsCompatibleWith(component.shape()),
        "component ", i, " of the optional is ", component, ", not ", ctx.output_type(i),
        shapes[i]);
    ctx.set_output(i, component);
  }
}

}  // namespace

TFC_KERNELS(list, optional) {
  TFC_KERNEL(OptionalNone, FromInputs);
  TFC_KERNEL(OptionalFromValue, FromInputs);
  TFC_KERNEL(OptionalHasValue, HasValue);
  TFC_KERNEL(OptionalGetValue, GetValue);
}

}  // namespace tfcore
