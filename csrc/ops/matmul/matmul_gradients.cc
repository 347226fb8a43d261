#include "autodiff/gradient.h"
#include "ops/matmul/einsum_rules.h"

namespace tfcore {
namespace {

Val Product(Grad& g, int input) {
  const bool is_plain = g.Is("MatMul");
  const bool flips_a = g.flag(is_plain ? "transpose_a" : "adj_x");
  const bool flips_b = g.flag(is_plain ? "transpose_b" : "adj_y");
  const auto multiply = [&](Val a, Val b, bool flip_a, bool flip_b) {
    if (!is_plain) return MatMul(a, b, flip_a, flip_b);
    return Op("MatMul", {a, b}, {{"transpose_a", flip_a}, {"transpose_b", flip_b}});
  };
  const DType dtype = g.x(input).dtype();
  Val dy = Cast(g.dy(), dtype), other = Cast(g.x(1 - input), dtype);
  if (is_plain) other = Conj(other);  // The batched ops conjugate what they transpose.
  if (input == 0) {
    return flips_a ? multiply(other, dy, flips_b, true) : multiply(dy, other, false, !flips_b);
  }
  if (!flips_a && g.x(1).shape().rank() == 2 && other.shape().rank() > 2) {
    // One matrix serves the whole batch, so the sum over the batch is part of one product.
    const Val rows = Op("Prod", {Dims(dy, 0, -1), Int(0)});
    other = Reshape(other, Join({rows, Dim(other, -1)}));
    dy = Reshape(dy, Join({rows, Dim(dy, -1)}));
  }
  return flips_b ? multiply(dy, other, true, flips_a) : multiply(other, dy, !flips_a, false);
}

std::string Text(const Subscripts& subscripts) {
  std::string text = subscripts.names;
  return subscripts.ellipsis < 0 ? text : text.insert(subscripts.ellipsis, "...");
}

bool Contains(const std::string& names, char name) { return names.find(name) != std::string::npos; }

Val Einsum(const Vals& operands, const std::string& equation) {
  return Op("Einsum", operands, {{"equation", equation.c_str()}});
}

// The sizes of the axes of x that have these names.
Val SizesOf(Val x, const Subscripts& subscripts, const std::string& names) {
  Val sizes = Ints({});
  for (char name : names) {
    auto axis = static_cast<int>(subscripts.names.find(name));
    const bool is_from_end = subscripts.ellipsis >= 0 && axis >= subscripts.ellipsis;
    if (is_from_end) axis -= static_cast<int>(subscripts.names.size());
    sizes = Join({sizes, Dim(x, axis)});
  }
  return sizes;
}

Val EinsumOperand(Grad& g, int input) {
  const EinsumEquation equation(g.node());
  const Subscripts& own = equation.inputs[input];
  const Val x = g.x(input);
  Vals operands{g.dy()};
  std::string given = Text(equation.output);
  if (g.num_inputs() == 2) {
    operands.push_back(Conj(g.x(1 - input)));
    given += "," + Text(equation.inputs[1 - input]);
  }
  // The gradient is constant along the axes that only this operand has.
  std::string shared, lone;
  for (char name : own.names) {
    if (!Contains(shared + lone, name)) (Contains(given, name) ? shared : lone) += name;
  }
  const bool has_batch = equation.output.ellipsis >= 0;
  Val result = Einsum(operands, StrCat(given, "->", has_batch ? "..." : "", shared));
  if (!lone.empty()) {
    const Val shape = Join({ShapeOf(result), SizesOf(x, own, lone)});
    for (size_t i = 0; i < lone.size(); ++i) result = Expand(result, -1);
    result = BroadcastTo(result, shape);
  }
  const bool keeps_batch = has_batch && own.ellipsis >= 0;
  if (has_batch) {
    const int after = static_cast<int>(own.names.size()) - own.ellipsis;
    const Val batch = keeps_batch ? Dims(x, own.ellipsis, after > 0 ? -after : kMaxRank) : Ints({});
    const Val shape = Join({batch, SizesOf(x, own, shared + lone)});
    result = Reshape(Sum(result, Op("BroadcastGradientArgs", {shape, ShapeOf(result)})), shape);
  }
  const std::string from = StrCat(keeps_batch ? "..." : "", shared, lone);
  const std::string to = keeps_batch ? Text(own) : own.names;
  return from == to ? result : Einsum({result}, StrCat(from, "->", to));
}

}  // namespace

TFC_GRADIENTS(matmul, matmul) {
  rules.Add("MatMul BatchMatMul", kInputs, Product);
  rules.Broadcasting("BatchMatMulV2 BatchMatMulV3", kInputs, Product);
  rules.Add("Einsum", kInputs, EinsumOperand);
}

}  // namespace tfcore
