#include "ops/matmul/einsum_rules.h"

#include <algorithm>

namespace tfcore {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

Subscripts ParseSubscripts(std::string_view text, const std::string& equation) {
  Subscripts subscripts = {std::string(text)};
  if (const size_t at = text.find("..."); at != kNowhere) {
    subscripts.ellipsis = static_cast<int>(at);
    subscripts.names.erase(at, 3);
  }
  TFC_REQUIRE(subscripts.names.find('.') == kNowhere, "the equation '", equation,
              "' has a period outside of an operand's one ellipsis");
  return subscripts;
}

// The number of axes that the ellipsis stands for.
int EllipsisAxes(const Subscripts& subscripts, const Shape& shape, const std::string& equation) {
  const int64_t spare = shape.rank() - std::ssize(subscripts.names);
  TFC_REQUIRE(spare == 0 || (spare > 0 && subscripts.ellipsis >= 0), "the equation '", equation,
              "' names ", subscripts.names.size(), " axes of an operand of shape ", shape);
  return static_cast<int>(spare);
}

}  // namespace

Labels Subscripts::Expand(int ellipsis_axes, int most_ellipsis_axes) const {
  Labels labels;
  labels.reserve(names.size() + ellipsis_axes);
  for (int i = 0; i <= std::ssize(names); ++i) {
    for (int left = i == ellipsis ? ellipsis_axes : 0; left > 0; --left) {
      labels.push_back(kFirstEllipsisLabel + most_ellipsis_axes - left);
    }
    if (i < std::ssize(names)) labels.push_back(static_cast<unsigned char>(names[i]));
  }
  return labels;
}

EinsumEquation::EinsumEquation(const NodeSpec& node) : text(node.attrs.GetString("equation")) {
  const size_t arrow = text.find("->");
  TFC_REQUIRE(arrow != kNowhere && arrow == text.rfind("->"), "the equation '", text,
              "' must have exactly one '->'");
  const std::string_view left = std::string_view(text).substr(0, arrow);
  const size_t comma = left.find(',');
  TFC_REQUIRE(comma == left.rfind(','), "the equation '", text, "' has more than two operands");
  inputs.push_back(ParseSubscripts(left.substr(0, comma), text));
  if (comma != kNowhere) inputs.push_back(ParseSubscripts(left.substr(comma + 1), text));
  output = ParseSubscripts(std::string_view(text).substr(arrow + 2), text);

  TFC_REQUIRE(inputs.size() == node.input_types.size(), "the equation '", text, "' has ",
              inputs.size(), " operands, but there are ", node.input_types.size(), " inputs");
  for (const char name : output.names) {
    TFC_REQUIRE(name != ',' && left.find(name) != kNowhere, "the output of the equation '", text,
                "' has the label '", name, "', which no operand has");
  }
}

EinsumBinding EinsumEquation::Bind(std::span<const Shape* const> shapes) const {
  int ellipsis_axes[2] = {};
  Shape broadcast;
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (shapes[i]->has_rank()) ellipsis_axes[i] = EllipsisAxes(inputs[i], *shapes[i], text);
    const int start = inputs[i].ellipsis;
    if (start >= 0)
      broadcast = Broadcast(broadcast, shapes[i]->Slice(start, start + ellipsis_axes[i]));
  }
  const int most = std::max(ellipsis_axes[0], ellipsis_axes[1]);
  TFC_REQUIRE(most == 0 || output.ellipsis >= 0, "the output of the equation '", text,
              "' needs an ellipsis, since that of an operand stands for ", most, " axes");

  EinsumBinding binding = {std::vector<Labels>(shapes.size())};
  int64_t sizes[kFirstEllipsisLabel];
  std::fill_n(sizes, kFirstEllipsisLabel, kUnknownDim);
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (shapes[i]->has_rank()) binding.inputs[i] = inputs[i].Expand(ellipsis_axes[i], most);
    for (int axis = 0; axis < shapes[i]->rank(); ++axis) {
      const int label = binding.inputs[i][axis];
      const int64_t size = (*shapes[i])[axis];
      if (label >= kFirstEllipsisLabel || size == kUnknownDim) continue;
      TFC_REQUIRE(sizes[label] == kUnknownDim || sizes[label] == size, "the label '",
                  static_cast<char>(label), "' of the equation '", text, "' has the sizes ",
                  sizes[label], " and ", size);
      sizes[label] = size;
    }
  }

  if (output.ellipsis >= 0 && !broadcast.has_rank()) {
    binding.shape = Shape::Unknown();
    return binding;
  }
  binding.output = output.Expand(most, most);
  for (const int label : binding.output) {
    binding.shape.Append(label < kFirstEllipsisLabel ? sizes[label]
                                                     : broadcast[label - kFirstEllipsisLabel]);
  }
  return binding;
}

}  // namespace tfcore
