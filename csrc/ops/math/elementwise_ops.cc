#include "core/op_registry.h"
#include "ops/common/same_size_shape.h"

namespace tfcore {
namespace {

constexpr const char* kFloats = "T: {bfloat16, half, float, double}";
constexpr const char* kWideFloats = "T: {float, double}";
constexpr const char* kInexact = "T: {bfloat16, half, float, double, complex64, complex128}";
constexpr const char* kSigned =
    "T: {bfloat16, half, float, double, int8, int16, int32, int64, complex64, complex128}";
constexpr const char* kIntegers = "T: {int8, int16, int32, int64, uint8, uint16, uint32, uint64}";
constexpr const char* kReals = "T: realnumbertype";
constexpr const char* kNumbers = "T: {realnumbertype, complex64, complex128}";

OpBuilder& Unary(OpBuilder& op, const char* types, const char* output = "y: T") {
  return op.In("x: T").Out(output).Attr(types).ShapeFn(shapes::Unchanged);
}

OpBuilder& Binary(OpBuilder& op, const char* types, const char* output = "z: T") {
  return op.In("x: T").In("y: T").Out(output).Attr(types).ShapeFn(shapes::Broadcasted);
}

// Gives a scalar for shapes that do not broadcast, if told to.
void EqualityShape(ShapeContext& context) {
  if (context.attrs().GetBool("incompatible_shape_error")) return shapes::Broadcasted(context);
  const Shape &x = context.input(0), &y = context.input(1);
  bool certain = true;
  for (int back = 1; back <= x.rank() && back <= y.rank(); ++back) {
    const int64_t a = x.dim(-back), b = y.dim(-back);
    if (a == 1 || b == 1) continue;
    if (a == kUnknownDim || b == kUnknownDim) {
      certain = false;
    } else if (a != b) {
      return context.set_output(0, {});
    }
  }
  if (certain) shapes::Broadcasted(context);
}

// Each input is a scalar, or has the shape of the others.
void SameOrScalarShape(ShapeContext& context) {
  Shape shape = Shape::Unknown();
  bool all_scalars = true;
  for (int i = 0; i < context.num_inputs(); ++i) {
    if (context.input(i).is_scalar()) continue;
    all_scalars = false;
    shape = Merge(shape, context.input(i), "the shapes of inputs that are not scalars");
  }
  context.set_output(0, all_scalars ? Shape() : shape);
}

void ClipShape(ShapeContext& context) {
  Shape shape = context.input(0);
  for (int i : {1, 2}) {
    if (context.input(i).rank() <= 0) continue;
    shape = Merge(shape, context.input(i), "the shapes of the input and of a non-scalar bound");
  }
  context.set_output(0, shape);
}

// The condition is a scalar, or has the shape of the values, or has an element for each row.
void SelectShape(ShapeContext& context) {
  const Shape& condition = context.input(0);
  Shape shape = Merge(context.input(1), context.input(2), "the shapes of the two branches");
  if (condition.rank() == 1 && shape.rank() > 1) {
    shape[0] = MergeDims(condition[0], shape[0], "the lengths of the condition and the branches");
  } else if (condition.rank() > 1 || (condition.rank() == 1 && shape.has_rank())) {
    shape = Merge(condition, shape, "the shapes of the condition and the branches");
  }
  context.set_output(0, shape);
}

void SelectV2Shape(ShapeContext& context) {
  context.set_output(0, Broadcast(context.input(0), Broadcast(context.input(1), context.input(2))));
}

void DeclareUnary(OpRegistry& ops) {
  for (const char* name : {"Sqrt", "Rsqrt", "Exp", "Expm1", "Log", "Log1p", "Sin", "Cos", "Tan",
                           "Asin", "Acos", "Atan", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh"}) {
    Unary(ops.Add(name), kInexact);
  }
  for (const char* name :
       {"Floor", "Ceil", "Rint", "Erf", "Erfc", "Erfinv", "Ndtri", "Lgamma", "Digamma"}) {
    Unary(ops.Add(name), kFloats);
  }
  for (const char* name : {"BesselI0", "BesselI0e", "BesselI1", "BesselI1e", "BesselJ0", "BesselJ1",
                           "BesselK0", "BesselK0e", "BesselK1", "BesselK1e", "BesselY0", "BesselY1",
                           "Dawsn", "Expint", "FresnelCos", "FresnelSin", "Spence"}) {
    Unary(ops.Add(name), kFloats);
  }
  for (const char* name : {"Neg", "Sign", "Round", "Inv", "Reciprocal"}) {
    Unary(ops.Add(name), kSigned);
  }
  for (const char* name : {"IsNan", "IsInf", "IsFinite"}) Unary(ops.Add(name), kFloats, "y: bool");
  Unary(ops.Add("Abs"), "T: {bfloat16, half, float, double, int8, int16, int32, int64}");
  Unary(ops.Add("Square"), kNumbers);
  for (const char* name : {"InvGrad", "ReciprocalGrad", "SqrtGrad", "RsqrtGrad"}) {
    ops.Add(name).In("y: T").In("dy: T").Out("z: T").Attr(kInexact).ShapeFn(shapes::SameSize);
  }
}

void DeclareArithmetic(OpRegistry& ops) {
  Binary(ops.Add("Add"),
         "T: {bfloat16, half, float, double, uint8, int8, int16, int32, int64, complex64, "
         "complex128, string}");
  Binary(ops.Add("AddV2"), kNumbers).Commutative().Aggregate();
  Binary(ops.Add("Mul"), kNumbers).Commutative();
  for (const char* name : {"Sub", "Div", "RealDiv", "FloorDiv", "TruncateDiv"}) {
    Binary(ops.Add(name), kNumbers);
  }
  for (const char* name : {"DivNoNan", "MulNoNan", "Xdivy", "Xlogy", "Xlog1py"}) {
    Binary(ops.Add(name), kInexact);
  }
  for (const char* name : {"Maximum", "Minimum", "FloorMod"}) Binary(ops.Add(name), kReals);
  for (const char* name : {"Mod", "TruncateMod"}) {
    Binary(ops.Add(name), "T: {int32, int64, bfloat16, half, float, double}");
  }
  Binary(ops.Add("Pow"), kSigned);
  Binary(ops.Add("SquaredDifference"),
         "T: {bfloat16, half, float, double, int32, int64, complex64, complex128}")
      .Commutative();
  ops.Add("ClipByValue")
      .In("t: T")
      .In("clip_value_min: T")
      .In("clip_value_max: T")
      .Out("output: T")
      .Attr("T: numbertype")
      .ShapeFn(ClipShape);
}

void DeclareSpecial(OpRegistry& ops) {
  const auto declare = [&](const char* name, const char* x, const char* y, const char* types) {
    ops.Add(name).In(x).In(y).Out("z: T").Attr(types).ShapeFn(shapes::Broadcasted);
  };
  declare("Atan2", "y: T", "x: T", kFloats);
  declare("Igamma", "a: T", "x: T", kFloats);
  declare("Igammac", "a: T", "x: T", kFloats);
  declare("Polygamma", "a: T", "x: T", kWideFloats);
  declare("Zeta", "x: T", "q: T", kWideFloats);
  ops.Add("Betainc")
      .In("a: T")
      .In("b: T")
      .In("x: T")
      .Out("z: T")
      .Attr(kWideFloats)
      .ShapeFn(SameOrScalarShape);
  ops.Add("NextAfter")
      .In("x1: T")
      .In("x2: T")
      .Out("output: T")
      .Attr("T: {double, float} = DT_FLOAT")
      .ShapeFn(shapes::Broadcasted);
}

void DeclareLogic(OpRegistry& ops) {
  for (const char* name : {"Less", "LessEqual", "Greater", "GreaterEqual"}) {
    Binary(ops.Add(name), kReals, "z: bool");
  }
  for (const char* name : {"Equal", "NotEqual"}) {
    Binary(ops.Add(name), "T: type", "z: bool")
        .Attr("incompatible_shape_error: bool = true")
        .Commutative()
        .ShapeFn(EqualityShape);
  }
  Binary(ops.Add("ApproximateEqual"), "T: numbertype", "z: bool")
      .Attr("tolerance: float = 0.00001")
      .Commutative()
      .ShapeFn(shapes::Merged);
  for (const char* name : {"LogicalAnd", "LogicalOr"}) {
    ops.Add(name).In("x: bool").In("y: bool").Out("z: bool").Commutative().ShapeFn(
        shapes::Broadcasted);
  }
  ops.Add("LogicalNot").In("x: bool").Out("y: bool").ShapeFn(shapes::Unchanged);
  const auto select = [&](const char* name) -> OpBuilder& {
    return ops.Add(name).In("condition: bool").In("t: T").In("e: T").Out("output: T");
  };
  select("Select").Attr("T: type").ShapeFn(SelectShape);
  select("SelectV2").Attr("T: type").ShapeFn(SelectV2Shape);
}

void DeclareBitwise(OpRegistry& ops) {
  for (const char* name : {"BitwiseAnd", "BitwiseOr", "BitwiseXor"}) {
    Binary(ops.Add(name), kIntegers).Commutative();
  }
  for (const char* name : {"LeftShift", "RightShift"}) Binary(ops.Add(name), kIntegers);
  Unary(ops.Add("Invert"), kIntegers);
  Unary(ops.Add("PopulationCount"), kIntegers, "y: uint8");
}

void DeclareComplex(OpRegistry& ops) {
  constexpr const char* kWhole = "T: {complex64, complex128} = DT_COMPLEX64";
  constexpr const char* kPart = "Tout: {float, double} = DT_FLOAT";
  for (const char* name : {"Real", "Imag", "Angle"}) {
    ops.Add(name)
        .In("input: T")
        .Out("output: Tout")
        .Attr(kWhole)
        .Attr(kPart)
        .ShapeFn(shapes::Unchanged);
  }
  Unary(ops.Add("ComplexAbs"), kWhole, "y: Tout").Attr(kPart);
  ops.Add("Conj")
      .In("input: T")
      .Out("output: T")
      .Attr("T: {complex64, complex128, variant} = DT_COMPLEX64")
      .ShapeFn(shapes::Unchanged);
  ops.Add("Complex")
      .In("real: T")
      .In("imag: T")
      .Out("out: Tout")
      .Attr("T: {float, double} = DT_FLOAT")
      .Attr("Tout: {complex64, complex128} = DT_COMPLEX64")
      .ShapeFn(shapes::Broadcasted);
}

}  // namespace

TFC_OPS(math, elementwise) {
  DeclareUnary(ops);
  DeclareArithmetic(ops);
  DeclareSpecial(ops);
  DeclareLogic(ops);
  DeclareBitwise(ops);
  DeclareComplex(ops);
}

}  // namespace tfcore
