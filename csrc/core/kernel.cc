#include "core/kernel.h"

#include <algorithm>

#include "core/device.h"
#include "core/run_environment.h"
#include "core/shape_context.h"

namespace tfcore {
namespace {

class ActualInputs final : public ShapeContext {
 public:
  explicit ActualInputs(const KernelContext& ctx) : ShapeContext(ctx.node()), ctx_(ctx) {}
  const Shape& input(int index) const override { return ctx_.input(index).shape(); }
  const Tensor* value(int index) const override { return &ctx_.input(index); }

 private:
  const KernelContext& ctx_;
};

bool HasBit(uint64_t mask, int index) { return index < 64 && (mask >> index & 1) != 0; }

}  // namespace

Kernel::~Kernel() = default;

RunEnvironment& KernelContext::environment() const {
  if (environment_) return *environment_;
  // Shape inference and constant folding run kernels outside any step.
  static auto* const outside = new RunEnvironment;
  return *outside;
}

Device* KernelContext::DeviceOfOutput(int index) const {
  if (!environment_ || !environment_->placement) [[likely]]
    return nullptr;
  return environment_->placement->OfOutput(index);
}

Tensor KernelContext::TakeInput(int index) {
  if (HasBit(expiring_, index)) return std::move(*inputs_[index]);
  return *inputs_[index];
}

Tensor& KernelContext::Allocate(int index, Shape shape) {
  if (Device* device = DeviceOfOutput(index)) [[unlikely]] {
    return outputs_[index] = AllocateOn(device, output_type(index), std::move(shape));
  }
  return outputs_[index] = Tensor(output_type(index), std::move(shape));
}

Tensor& KernelContext::ReuseOrAllocate(int index, Shape shape,
                                       std::initializer_list<int> candidates) {
  const DType dtype = output_type(index);
  for (int candidate : candidates) {
    if (!HasBit(expiring_, candidate)) continue;
    const Tensor& spare = input(candidate);
    if (spare.dtype() != dtype || !spare.IsExclusive()) continue;
    if (spare.device() != DeviceOfOutput(index)) continue;
    if (spare.shape() == shape) return outputs_[index] = spare;
    if (spare.size() == shape.num_elements()) {
      return outputs_[index] = spare.Reshaped(std::move(shape));
    }
  }
  return Allocate(index, std::move(shape));
}

void KernelContext::set_output(int index, Tensor value) { outputs_[index] = std::move(value); }

std::vector<Shape> KernelContext::InferShapes() const {
  ActualInputs context(*this);
  if (node_.op->shape_function) node_.op->shape_function(context);
  return std::move(context.outputs());
}

Ref<Object> KernelContext::SharedResource(FunctionRef<Ref<Object>()> create) const {
  const auto text = [&](std::string_view attr) -> std::string_view {
    const AttrValue* value = attrs().Find(attr);
    return value ? std::string_view(value->as_string()) : "";
  };
  const std::string_view name = text("shared_name").empty() ? node_.name : text("shared_name");
  if (name.empty() || name == kAnonymousName) return create();
  return resources_.FindOrCreate(text("container"), name, create);
}

KernelSetup::KernelSetup(const NodeSpec& node, std::vector<Tensor> constants, Device* device)
    : node_(node), constants_(std::move(constants)), device_(device) {}

KernelSetup::~KernelSetup() = default;

const Tensor* KernelSetup::constant(int index) const {
  const bool known = index < std::ssize(constants_) && constants_[index].valid();
  return known ? &constants_[index] : nullptr;
}

void KernelSetup::ReleaseConstant(int index) {
  if (constant(index)) released_.push_back(index);
}

bool KernelSetup::is_released(int index) const {
  return std::find(released_.begin(), released_.end(), index) != released_.end();
}

}  // namespace tfcore
