#pragma once

#include "core/shape_context.h"

namespace tfcore::shapes {

// The outputs have the shapes that the attribute `output_shapes` lists.
inline void FromOutputShapes(ShapeContext& context) {
  std::vector<Shape> shapes = context.attrs().GetShapes("output_shapes");
  TFC_REQUIRE(std::ssize(shapes) == context.num_outputs(), "there are ", shapes.size(),
              " output_shapes for ", context.num_outputs(), " outputs");
  context.outputs() = std::move(shapes);
}

}  // namespace tfcore::shapes
