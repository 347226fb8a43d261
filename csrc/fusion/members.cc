#include "fusion/members.h"

#include <algorithm>
#include <map>

namespace tfcore::fusion {
namespace {

using Loops = simd::ElementwiseLoops;

constexpr double kDivision = 0.7, kTranscendental = 2;

constexpr FusibleOp Map(simd::Loop Loops::* loop, double cost = 0.2) {
  return {Role::kMap, loop, cost};
}

constexpr std::pair<std::string_view, FusibleOp> kFusible[] = {
    {"Add", Map(&Loops::add)},
    {"AddV2", Map(&Loops::add)},
    {"Sub", Map(&Loops::sub)},
    {"Mul", Map(&Loops::mul)},
    {"MulNoNan", Map(&Loops::mul_no_nan)},
    {"Div", Map(&Loops::div, kDivision)},
    {"RealDiv", Map(&Loops::div, kDivision)},
    {"DivNoNan", Map(&Loops::div_no_nan, kDivision)},
    {"Xdivy", Map(&Loops::xdivy, kDivision)},
    {"Pow", Map(&Loops::pow, kTranscendental)},
    {"Maximum", Map(&Loops::maximum)},
    {"Minimum", Map(&Loops::minimum)},
    {"SquaredDifference", Map(&Loops::squared_difference)},
    {"ClipByValue", Map(&Loops::clip)},
    {"Less", Map(&Loops::less)},
    {"LessEqual", Map(&Loops::less_equal)},
    {"Greater", Map(&Loops::greater)},
    {"GreaterEqual", Map(&Loops::greater_equal)},
    {"Equal", Map(&Loops::equal)},
    {"NotEqual", Map(&Loops::not_equal)},
    {"LogicalAnd", Map(&Loops::logical_and)},
    {"LogicalOr", Map(&Loops::logical_or)},
    {"LogicalNot", Map(&Loops::logical_not)},
    {"Select", Map(&Loops::select)},
    {"SelectV2", Map(&Loops::select)},
    {"Neg", Map(&Loops::neg)},
    {"Abs", Map(&Loops::abs)},
    {"Sign", Map(&Loops::sign)},
    {"Square", Map(&Loops::square)},
    {"Sqrt", Map(&Loops::sqrt, kDivision)},
    {"Rsqrt", Map(&Loops::rsqrt, 2 * kDivision)},
    {"Inv", Map(&Loops::reciprocal, kDivision)},
    {"Reciprocal", Map(&Loops::reciprocal, kDivision)},
    {"Floor", Map(&Loops::floor)},
    {"Ceil", Map(&Loops::ceil)},
    {"Rint", Map(&Loops::rint)},
    {"Round", Map(&Loops::rint)},
    {"Exp", Map(&Loops::exp, kTranscendental)},
    {"Expm1", Map(&Loops::expm1, kTranscendental)},
    {"Log", Map(&Loops::log, kTranscendental)},
    {"Log1p", Map(&Loops::log1p, kTranscendental)},
    {"Sin", Map(&Loops::sin, kTranscendental)},
    {"Cos", Map(&Loops::cos, kTranscendental)},
    {"Erf", Map(&Loops::erf, kTranscendental)},
    {"Erfc", Map(&Loops::erfc, kTranscendental)},
    {"Tanh", Map(&Loops::tanh, kTranscendental)},
    {"Sigmoid", Map(&Loops::sigmoid, kTranscendental)},
    {"Relu", Map(&Loops::relu)},
    {"Relu6", Map(&Loops::relu6)},
    {"Elu", Map(&Loops::elu, kTranscendental)},
    {"Selu", Map(&Loops::selu, kTranscendental)},
    {"Softplus", Map(&Loops::softplus, 2 * kTranscendental)},
    {"Softsign", Map(&Loops::softsign, kDivision)},
    {"TanhGrad", Map(&Loops::tanh_grad)},
    {"SigmoidGrad", Map(&Loops::sigmoid_grad)},
    {"ReluGrad", Map(&Loops::relu_grad)},
    {"Relu6Grad", Map(&Loops::relu6_grad)},
    {"EluGrad", Map(&Loops::elu_grad)},
    {"SoftplusGrad", Map(&Loops::softplus_grad, kTranscendental)},
    {"SqrtGrad", Map(&Loops::sqrt_grad, kDivision)},
    {"RsqrtGrad", Map(&Loops::rsqrt_grad)},
    {"InvGrad", Map(&Loops::reciprocal_grad)},
    {"ReciprocalGrad", Map(&Loops::reciprocal_grad)},
    {"LeakyRelu", {Role::kMapWithAlpha, &Loops::leaky_relu}},
    {"LeakyReluGrad", {Role::kMapWithAlpha, &Loops::leaky_relu_grad}},
    {"BiasAdd", {Role::kBiasAdd, &Loops::add}},
    {"BiasAddV1", {Role::kBiasAdd, &Loops::add}},
    {"AddN", {Role::kAddN, &Loops::add}},
    {"Cast", {Role::kBoolToFloat, &Loops::select}},
    {"Sum", {Role::kSum}},
    {"Mean", {Role::kMean}},
    {"Max", {Role::kMax}},
    {"Min", {Role::kMin}},
    {"BiasAddGrad", {Role::kBiasAddGrad}},
    {"Softmax", {Role::kSoftmax, nullptr, kTranscendental}},
    {"LogSoftmax", {Role::kLogSoftmax, nullptr, kTranscendental}},
    {"Reshape", {Role::kReshape}},
    {"ExpandDims", {Role::kReshape}},
    {"Squeeze", {Role::kReshape}},
    {"BroadcastTo", {Role::kBroadcast}},
    {"Tile", {Role::kBroadcast}},
    {"Fill", {Role::kFill}},
    {"ZerosLike", {Role::kZeros}},
    {"OnesLike", {Role::kOnes}},
    {"Split", {Role::kSplit}},
    {"SplitV", {Role::kSplitV}},
    {"Slice", {Role::kSlice}},
    {"StridedSlice", {Role::kStridedSlice}},
    {"Shape", {Role::kShapeOf}},
    {"ShapeN", {Role::kShapeOf}},
    {"Size", {Role::kShapeOf}},
    {"Rank", {Role::kShapeOf}},
};

bool HasFusibleTypes(const NodeSpec& node, Role role) {
  if (role == Role::kShapeOf) return kPlainTypes.Has(node.input_types[0]);
  const DType result = node.output_types[0];
  if (role == Role::kBoolToFloat) {
    return node.input_types[0] == DType::kBool && result == DType::kFloat32;
  }
  if (role == Role::kMap) {
    return node.input_types.back() == DType::kFloat32 || node.op->name.starts_with("Logical");
  }
  const bool only_moves = role == Role::kReshape || role == Role::kBroadcast || role == Role::kFill;
  return result == DType::kFloat32 || (only_moves && result == DType::kBool);
}

}  // namespace

const FusibleOp* FindFusible(const NodeSpec& node) {
  static const auto* const by_name =
      new std::map<std::string_view, FusibleOp>(std::begin(kFusible), std::end(kFusible));
  const auto found = by_name->find(node.op->name);
  return found != by_name->end() && HasFusibleTypes(node, found->second.role) ? &found->second
                                                                              : nullptr;
}

}  // namespace tfcore::fusion
