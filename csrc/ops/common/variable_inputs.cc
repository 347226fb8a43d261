#include "ops/common/variable_inputs.h"

namespace tfcore {

Variable& InputVariable(const KernelContext& ctx, int input, DType dtype) {
  auto& variable = ctx.object<Variable>(input);
  TFC_REQUIRE(variable.dtype() == dtype, "variable '", variable.name(), "' holds ",
              variable.dtype(), ", not ", dtype);
  return variable;
}

void ForwardReference(KernelContext& ctx) {
  if (ctx.num_outputs() > 0) ctx.set_output(0, ctx.input(0));
}

Shape VariableShape(const ShapeContext& context, int input, DType dtype) {
  if (context.node().InputArg(input).is_ref) return context.input(input);
  HandleInfo variable = context.handle(input);
  TFC_REQUIRE(variable.dtype == DType::kInvalid || variable.dtype == dtype, "the variable holds ",
              variable.dtype, ", not ", dtype);
  return std::move(variable.shape);
}

void SetReferenceShape(ShapeContext& context, Shape shape) {
  if (context.num_outputs() > 0) context.set_output(0, std::move(shape));
}

}  // namespace tfcore
