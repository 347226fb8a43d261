#pragma once

#include "core/shape_context.h"

namespace tfcore::shapes {

// Output 0 is like input 0, and input 1 has as many elements, in any shape.
inline void SameSize(ShapeContext& context) {
  MergeDims(context.input(0).num_elements(), context.input(1).num_elements(), "the inputs' sizes");
  context.set_output(0, context.input(0));
}

}  // namespace tfcore::shapes
