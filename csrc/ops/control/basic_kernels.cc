// In a graph most of these ops are lowered away (passes/lower.h); their kernels serve eager mode.
#include "core/convert.h"
#include "core/kernel.h"
#include "core/variable.h"

namespace tfcore {
namespace {

class Constant : public Kernel {
 public:
  explicit Constant(KernelSetup& setup) : value_(setup.attrs().GetTensor("value")) {
    TFC_REQUIRE(value_.dtype() == setup.node().output_types[0], "the constant is declared as ",
                setup.node().output_types[0], ", but holds ", value_);
  }
  void Compute(KernelContext& ctx) override { ctx.set_output(0, value_); }

 private:
  Tensor value_;
};

void Unfed(KernelContext& ctx) {
  Fail(Code::kInvalidArgument, "You must feed a value for placeholder tensor '", ctx.node().name,
       "', of dtype ", ctx.output_type(0), " and shape ", ctx.attrs().GetShape("shape"));
}

void PassOn(KernelContext& ctx) {
  for (int i = 0; i < ctx.num_inputs(); ++i) ctx.set_output(i, ctx.TakeInput(i));
}

void Dereference(KernelContext& ctx) {
  const Variable* variable = dynamic_cast<Variable*>(ctx.input(0).object());
  if (!variable && ctx.output_type(0) == DType::kString) {
    // A V1 table, whose value is nominally its container and name. Nothing looks a table up by it.
    ctx.Allocate(0, {2});
    return;
  }
  Tensor value = ctx.object<Variable>(0).Read();
  TFC_REQUIRE(value.dtype() == ctx.output_type(0), "the variable is read as ", ctx.output_type(0),
              ", but holds ", value);
  ctx.set_output(0, std::move(value));
}

// Stands in for a value that only the other branch of a conditional makes.
void FakeParam(KernelContext& ctx) {
  Shape shape = ctx.attrs().GetShape("shape");
  if (!shape.has_rank()) shape = {};
  for (int i = 0; i < shape.rank(); ++i) {
    if (shape[i] == kUnknownDim) shape[i] = 0;
  }
  ctx.set_output(0, Tensor::Zeros(ctx.output_type(0), shape));
}

// A scalar is true unless it is zero or an empty string, and any other tensor unless it is empty.
void ToBool(KernelContext& ctx) {
  const Tensor& input = ctx.input(0);
  bool truth = input.size() > 0;
  if (input.rank() == 0) {
    truth = input.dtype() == DType::kString ? !std::string_view(input.scalar<TString>()).empty()
                                            : Convert(input, DType::kBool).scalar<bool>();
  }
  ctx.set_output(0, Tensor::Scalar(truth));
}

void DeviceIndex(KernelContext& ctx) {
  int32_t index = 0;
  for (const std::string& name : ctx.attrs().GetStrings("device_names")) {
    if (name == "CPU") break;
    ++index;
  }
  ctx.set_output(0, Tensor::Scalar(index));
}

}  // namespace

TFC_KERNELS(control, basic) {
  TFC_KERNEL(Const, Make<Constant>);
  TFC_KERNEL(HostConst, Make<Constant>);
  TFC_KERNEL(Placeholder, Unfed);
  TFC_KERNEL(PlaceholderV2, Unfed);
  TFC_KERNEL(PlaceholderWithDefault, PassOn);
  TFC_KERNEL(NoOp, PassOn);
  TFC_KERNEL(Identity, PassOn);
  TFC_KERNEL(IdentityN, PassOn);
  TFC_KERNEL(StopGradient, PassOn);
  TFC_KERNEL(PreventGradient, PassOn);
  TFC_KERNEL(Snapshot, PassOn);
  TFC_KERNEL(_Dereference, Dereference);
  TFC_KERNEL(GuaranteeConst, PassOn);
  TFC_KERNEL(FakeParam, FakeParam);
  TFC_KERNEL(ToBool, ToBool);
  TFC_KERNEL(DeviceIndex, DeviceIndex);
}

}  // namespace tfcore
