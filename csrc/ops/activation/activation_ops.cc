#include "core/op_registry.h"
#include "ops/common/same_size_shape.h"

namespace tfcore {
namespace {

constexpr const char* kFloats = "T: {half, bfloat16, float, double}";
constexpr const char* kReals = "T: realnumbertype";
constexpr const char* kInexact = "T: {bfloat16, half, float, double, complex64, complex128}";

OpBuilder& Activation(OpBuilder& op) {
  return op.In("features: T").Out("activations: T").ShapeFn(shapes::Unchanged);
}

// `point` says whether the gradient is computed from the activation's input or from its output.
OpBuilder& Gradient(OpBuilder& op, const char* point = "features: T") {
  return op.In("gradients: T").In(point).Out("backprops: T").ShapeFn(shapes::Merged);
}

}  // namespace

TFC_OPS(activation, activation) {
  Activation(ops.Add("Relu")).Attr("T: {realnumbertype, qint8}");
  Activation(ops.Add("Relu6")).Attr(kReals);
  for (const char* name : {"ReluGrad", "Relu6Grad"}) Gradient(ops.Add(name)).Attr(kReals);
  for (OpBuilder* op : {&Activation(ops.Add("LeakyRelu")), &Gradient(ops.Add("LeakyReluGrad"))}) {
    op->Attr("alpha: float = 0.2").Attr("T: {half, bfloat16, float, double} = DT_FLOAT");
  }
  for (const char* name : {"Elu", "Selu", "Softplus", "Softsign"}) {
    Activation(ops.Add(name)).Attr(kFloats);
  }
  for (const char* name : {"EluGrad", "SeluGrad"}) {
    Gradient(ops.Add(name), "outputs: T").Attr(kFloats);
  }
  for (const char* name : {"SoftplusGrad", "SoftsignGrad"}) Gradient(ops.Add(name)).Attr(kFloats);
  for (const char* name : {"Sigmoid", "Tanh"}) {
    ops.Add(name).In("x: T").Out("y: T").Attr(kInexact).ShapeFn(shapes::Unchanged);
  }
  for (const char* name : {"SigmoidGrad", "TanhGrad"}) {
    ops.Add(name).In("y: T").In("dy: T").Out("z: T").Attr(kInexact).ShapeFn(shapes::SameSize);
  }
}

}  // namespace tfcore
