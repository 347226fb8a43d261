// Algebraic rules. Each holds for every value, NaN, infinities and the sign of zero included, which
// rules out the likes of x * 0, x - x, x + 0.0 and any regrouping.
#include <algorithm>
#include <cmath>

#include "core/convert.h"
#include "passes/rules.h"

namespace tfcore {
namespace {

std::optional<double> RealScalar(Value value) {
  const Tensor* constant = value.constant();
  if (!constant || constant->rank() != 0 || !kRealTypes.Has(constant->dtype())) return std::nullopt;
  return constant->ToDouble();
}

bool IsZero(Value value, bool is_negative) {
  const std::optional<double> number = RealScalar(value);
  return number && *number == 0 &&
         (kIntegerTypes.Has(value.constant()->dtype()) || std::signbit(*number) == is_negative);
}

bool IsAnyOf(const Step& step, std::initializer_list<const char*> ops) {
  return std::any_of(ops.begin(), ops.end(), [&](const char* op) { return step.Is(op); });
}

bool SwapsLastTwoAxes(const std::vector<int64_t>& order) {
  const int64_t rank = std::ssize(order);
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (order[axis] != (axis < rank - 2 ? axis : 2 * rank - 3 - axis)) return false;
  }
  return rank >= 2;
}

}  // namespace

bool DropNeutralOperation(const RuleSite& site) {
  const Step& step = site.step;
  if (step.Is("Cast") && step.node.input_types == step.node.output_types) {
    return site.ReplaceWith(step.inputs);
  }
  const bool adds = IsAnyOf(step, {"Add", "AddV2"}), multiplies = step.Is("Mul");
  if (!adds && !multiplies && !IsAnyOf(step, {"Sub", "RealDiv"})) return false;
  for (int side = adds || multiplies ? 0 : 1; side < 2; ++side) {
    const Value operand = step.inputs[side];
    if (adds || step.Is("Sub") ? IsZero(operand, adds) : RealScalar(operand) == 1) {
      return site.ReplaceWith({step.inputs[1 - side]});
    }
  }
  return false;
}

bool DropRepeatedOperation(const RuleSite& site) {
  const Step& step = site.step;
  if (step.kind != Step::Kind::kKernel || step.inputs.size() != 1) return false;
  const Step* inner = Producer(step.inputs[0], step.node.op->name);
  if (!inner) return false;
  if (IsAnyOf(step, {"Neg", "LogicalNot", "Conj", "Invert"}))
    return site.ReplaceWith(inner->inputs);
  return IsAnyOf(step, {"Abs", "Relu", "Relu6", "Floor", "Ceil", "Rint", "Round", "Sign"}) &&
         site.ReplaceWith(step.inputs);
}

bool AbsorbNegation(const RuleSite& site) {
  const Step& step = site.step;
  const bool adds = IsAnyOf(step, {"Add", "AddV2"});
  if (!adds && !step.Is("Sub")) return false;
  for (int side = adds ? 0 : 1; side < 2; ++side) {
    const Step* negation = Producer(step.inputs[side], "Neg");
    if (!negation || !kFloatTypes.Has(step.node.output_types[0])) continue;
    const char* opposite = adds ? "Sub" : "AddV2";
    return site.MayAdd(opposite) &&
           site.ReplaceWithOutputs(site.Add(opposite, {{"T", step.node.output_types[0]}},
                                            {step.inputs[1 - side], negation->inputs[0]}));
  }
  return false;
}

bool MultiplyInsteadOfDividing(const RuleSite& site) {
  const Step& step = site.step;
  if (!step.Is("RealDiv") || !kFloatTypes.Has(step.node.output_types[0])) return false;
  constexpr int kLargestExponent = 100;  // The reciprocal must be a normal number too.
  const double divisor = RealScalar(step.inputs[1]).value_or(0);
  int exponent = 0;
  if (std::abs(std::frexp(divisor, &exponent)) != 0.5 || std::abs(exponent) > kLargestExponent ||
      !site.MayAdd("Mul")) {
    return false;
  }
  const DType dtype = step.node.output_types[0];
  const Value factor = site.AddConstant(Convert(Tensor::Scalar(1 / divisor), dtype));
  return site.ReplaceWithOutputs(site.Add("Mul", {{"T", dtype}}, {step.inputs[0], factor}));
}

bool AbsorbTransposeIntoProduct(const RuleSite& site) {
  const Step& step = site.step;
  const bool is_plain = step.Is("MatMul");
  if (!is_plain && !IsAnyOf(step, {"BatchMatMul", "BatchMatMulV2"})) return false;
  if (!kFloatTypes.Has(step.node.output_types[0])) return false;
  AttrMap attrs = step.node.attrs;
  std::vector<Value> inputs = step.inputs;
  for (int side = 0; side < 2; ++side) {
    const std::vector<int64_t> order = OrderOfTranspose(inputs[side]);
    if (!SwapsLastTwoAxes(order)) continue;
    const char* flag =
        is_plain ? (side ? "transpose_b" : "transpose_a") : (side ? "adj_y" : "adj_x");
    attrs.Set(flag, !attrs.GetBool(flag));
    inputs[side] = inputs[side].step->inputs[0];
  }
  const std::string& op = step.node.op->name;
  return inputs != step.inputs && site.MayAdd(op) &&
         site.ReplaceWithOutputs(site.Add(op, std::move(attrs), std::move(inputs)));
}

}  // namespace tfcore
