// For ops that take a variable, whether as a `resource` or as a V1 `Ref(T)`.
#pragma once

#include "core/kernel.h"
#include "core/shape_context.h"
#include "core/variable.h"

namespace tfcore {

// Throws unless the input is a variable of that dtype.
Variable& InputVariable(const KernelContext& ctx, int input, DType dtype);
// The V1 form of an op gives back its first input; the resource form has no output.
void ForwardReference(KernelContext& ctx);

// What is known of the shape of the variable in an input. Throws if it has another dtype.
Shape VariableShape(const ShapeContext& context, int input, DType dtype);
// Sets the shape of the V1 form's output.
void SetReferenceShape(ShapeContext& context, Shape shape);

}  // namespace tfcore
