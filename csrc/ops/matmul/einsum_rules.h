// Einsum's equation, and the shapes that it implies.
#pragma once

#include "core/op_def.h"

namespace tfcore {

// A label for each axis. A named label is its character. The axes under an ellipsis count up from
// kFirstEllipsisLabel, aligned at the right as in broadcasting.
using Labels = std::vector<int>;
inline constexpr int kFirstEllipsisLabel = 256;

struct Subscripts {
  Labels Expand(int ellipsis_axes, int most_ellipsis_axes) const;

  std::string names;
  int ellipsis = -1;  // its place among the names, if there is one
};

// An equation applied to the shapes of its operands.
struct EinsumBinding {
  std::vector<Labels> inputs;  // empty for an operand of unknown rank
  Labels output;
  Shape shape;
};

struct EinsumEquation {
  explicit EinsumEquation(const NodeSpec& node);

  EinsumBinding Bind(std::span<const Shape* const> shapes) const;

  std::string text;
  std::vector<Subscripts> inputs;
  Subscripts output;
};

}  // namespace tfcore
