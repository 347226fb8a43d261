// A convolution and its two gradients are three views of one form that is linear in the input, the
// filter and the output's gradient, so the gradients of each are the other two.
#include "autodiff/gradient.h"

namespace tfcore {
namespace {

enum Role : uint8_t { kImage, kFilter, kResult };

struct Family {
  const char* prefix;
  const char* ops[3];  // by the role of what each gives
};
constexpr Family kFamilies[] = {
    {"Conv2D", {"Conv2DBackpropInput", "Conv2DBackpropFilter", "Conv2D"}},
    {"Conv3D", {"Conv3DBackpropInputV2", "Conv3DBackpropFilterV2", "Conv3D"}},
    {"Depthwise",
     {"DepthwiseConv2dNativeBackpropInput", "DepthwiseConv2dNativeBackpropFilter",
      "DepthwiseConv2dNative"}},
};

// Inputs are in the order of their roles, with a shape in place of what the op gives.
Val Convolution(Grad& g, int input) {
  const Family* family = kFamilies;
  while (!g.node().op->name.starts_with(family->prefix)) ++family;
  Val operands[3];
  for (int role = kImage; role <= kResult; ++role) {
    operands[role] = g.Is(family->ops[role]) ? g.dy() : g.x(role);
  }
  if (input == kResult) return g.Op(family->ops[kResult], {operands[kImage], operands[kFilter]});
  operands[input] = ShapeOf(operands[input]);
  return g.Op(family->ops[input], {operands[kImage], operands[kFilter], operands[kResult]});
}

// The list attribute, with `filler` for the axis that a 1-D convolution lacks.
AttrValue ForAllAxes(Grad& g, const char* attr, int added_axis, int rank, int per_axis,
                     int filler) {
  std::vector<int64_t> values = g.attrs().GetInts(attr);
  if (values.empty() && per_axis == 1) {
    values.assign(rank, filler);
  } else if (!values.empty() && added_axis >= 0) {
    values.insert(values.begin() + int64_t{added_axis} * per_axis, per_axis, filler);
  }
  return AttrValue::Ints(values);
}

// `Conv`, as a Conv2D or Conv3D with one batch axis.
Vals GeneralConvolution(Grad& g) {
  const int batch_dims = g.number("batch_dims");
  const bool is_last = g.Has("data_format", "CHANNELS_LAST");
  Val filter = g.x(1), x = Reshape(g.x(), Join({-1, Dims(g.x(), batch_dims)}));
  const int added_axis = g.attrs().GetInts("strides").size() > 3 ? -1 : (is_last ? 1 : 2);
  if (added_axis >= 0) {
    x = Expand(x, added_axis);
    filter = Expand(filter, 0);
  }
  const int rank = g.attrs().GetInts("strides").size() == 5 ? 5 : 4;
  const char* format = rank == 4 ? (is_last ? "NHWC" : "NCHW") : (is_last ? "NDHWC" : "NCDHW");
  AttrMap attrs = g.attrs();
  attrs.Set("data_format", format);
  for (const char* attr : {"strides", "dilations"}) {
    attrs.Set(attr, ForAllAxes(g, attr, added_axis, rank, 1, 1));
  }
  attrs.Set("explicit_paddings", ForAllAxes(g, "explicit_paddings", added_axis, rank, 2, 0));
  const Val y = Op(rank == 4 ? "Conv2D" : "Conv3D", Vals{x, filter}, {}, &attrs);
  return {LikeInput(y, g.y())};
}

}  // namespace

TFC_GRADIENTS(conv, conv) {
  for (const Family& family : kFamilies) {
    for (const char* op : family.ops) rules.Add(op, kInputs, Convolution);
  }
  rules.Formula("Conv", GeneralConvolution);
}

}  // namespace tfcore
