#include "core/kernel.h"
#include "ops/list/elements.h"

namespace tfcore {
namespace {

struct Optional : Object {
  static constexpr const char* kTypeName = "optional";

  const char* type_name() const override { return kTypeName; }

  Ref<Object> ZerosLike() const override {
    auto zeros = MakeRef<Optional>();
    for (const Tensor& component : components) {
      zeros->components.push_back(ZerosLikeElement(component));
    }
    return zeros;
  }

  Ref<Object> Add(const Object& object) const override {
    const auto& other = ObjectCast<Optional>(const_cast<Object*>(&object));
    TFC_REQUIRE(components.size() == other.components.size(), "cannot add optionals of ",
                components.size(), " and ", other.components.size(), " components");
    auto sum = MakeRef<Optional>();
    for (size_t i = 0; i < components.size(); ++i) {
      sum->components.push_back(AddElements(components[i], other.components[i]));
    }
    return sum;
  }

  std::vector<Tensor> components;  // empty if there is no value
};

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
