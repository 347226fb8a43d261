#include <numbers>

#include "autodiff/gradient.h"

namespace tfcore {
namespace {

constexpr double kSqrtPi = 1 / std::numbers::inv_sqrtpi;

Val Square(Val x) { return Op("Square", x); }
Val Exp(Val x) { return Op("Exp", x); }
Val Log(Val x) { return Op("Log", x); }
Val Rsqrt(Val x) { return Op("Rsqrt", x); }
Val Lgamma(Val x) { return Op("Lgamma", x); }
Val DivNoNan(Term x, Term y) { return Binary("DivNoNan", x, y); }
// 1 in place of the elements where `condition` holds, so that no infinity reaches a higher order.
Val OneWhere(Val condition, Val x) { return Where(condition, 1, x); }

Val MakeComplex(Val real, Val imaginary, DType dtype) {
  return Op("Complex", {real, imaginary}, {{"Tout", dtype}});
}

bool IsKnownNonzeroScalar(Val x) {
  const Tensor value = Builder::Current().ValueOf(x);
  return value.valid() && value.rank() == 0 && kRealTypes.Has(value.dtype()) &&
         value.ToHost().ToDouble() != 0;
}

Val Pow(Grad& g, int input) {
  const Val x = g.x(0), y = g.x(1);
  if (input == 0) {
    // x^0 is constant, at x = 0 too.
    const Val base = IsKnownNonzeroScalar(y) ? x : OneWhere(Equal(x, 0) & Equal(y, 0), x);
    return g.dy() * Conj(y * Binary("Pow", base, y - 1));
  }
  const Val has_no_log = kComplexTypes.Has(x.dtype()) ? Equal(x, 0) : x <= 0;
  return g.dy() * Conj(g.y() * Log(OneWhere(has_no_log, x)));
}

// Xlogy, Xlog1py and Xdivy are x * f(y), taken for 0 where x is 0 whatever f(y) is.
Val ProductWithZero(Grad& g, int input) {
  const Val x = g.x(0), y = g.x(1);
  const Val argument = g.Is("Xlog1py") ? y + 1 : y;
  const Val is_singular =
      g.Is("Xdivy") || kComplexTypes.Has(y.dtype()) ? Equal(argument, 0) : argument <= 0;
  const Val is_skipped = Equal(x, 0) & is_singular;
  const Val safe = OneWhere(is_skipped, argument);
  Val slope;
  if (g.Is("Xdivy")) {
    slope = input == 0 ? 1 / safe : -(x / safe) / safe;
  } else if (input == 0) {
    slope = g.Is("Xlogy") ? Log(safe) : Op("Log1p", Where(is_skipped, 0, y));
  } else {
    slope = x / safe;
  }
  return g.dy() * Conj(Where(is_skipped, 0, slope));
}

Val Select(Grad& g, int input) {
  const Val dy = g.dy();
  const Val zero = g.Is("Select") ? ZerosLike(dy) : Scalar(0, dy.dtype());
  return input == 1 ? g.Again({g.x(), dy, zero}) : g.Again({g.x(), zero, dy});
}

// The op is max(min(x, upper), lower).
Val Clip(Grad& g, int input) {
  const Val is_below = Binary("Minimum", g.x(0), g.x(2)) < g.x(1);
  if (input == 1) return Where(is_below, g.dy(), 0);
  const Val rest = Where(is_below, 0, g.dy());
  const Val is_above = g.x(0) > g.x(2);
  return input == 2 ? Where(is_above, rest, 0) : Where(is_above, 0, rest);
}

// The derivative in `a` of the regularised lower incomplete gamma function, which is the sum over n
// of x^(a+n) e^-x / gamma(a+n+1). The terms peak near n = x - a, in a bump of width sqrt(x), so a
// window around the peak has all that counts.
Val IgammaSlopeInA(Val narrow_a, Val narrow_x) {
  const Val a = Expand(Cast(narrow_a, DType::kFloat64), -1);
  const Val x = Expand(Cast(narrow_x, DType::kFloat64), -1);
  const Val is_flat = Op("LogicalNot", (x > 0) & Op("IsFinite", x));
  const Val safe_x = OneWhere(is_flat, x);
  const Val largest =
      Op("Max", {Concat({Reshape(safe_x, Ints({-1})), Fill(Ints({1}), 1, x.dtype())}, 0), Int(0)});
  const Val reach = Op("Ceil", Op("Sqrt", largest) * 9 + 20);
  const Val first = Binary("Maximum", Op("Floor", safe_x - a - reach), 0);
  const Val order = a + first + Cast(Iota(Cast(reach * 2, DType::kInt32)), DType::kFloat64);
  const Val terms = Exp(order * Log(safe_x) - safe_x - Lgamma(order + 1)) *
                    (Log(safe_x) - Op("Digamma", order + 1));
  return Cast(Sum(Where(is_flat, 0, terms), -1), narrow_a.dtype());
}

Val Igamma(Grad& g, int input) {
  const Val a = g.x(0), x = g.x(1);
  const Val slope =
      input == 0 ? IgammaSlopeInA(a, x) : Exp(Op("Xlogy", {a - 1, x}) - x - Lgamma(a));
  return g.Is("Igamma") ? g.dy() * slope : -g.dy() * slope;
}

Val Betainc(Grad& g, int input) {
  if (input != 2) return {};
  const Val a = g.x(0), b = g.x(1), x = g.x(2);
  const Val log_beta = Lgamma(a) + Lgamma(b) - Lgamma(a + b);
  return g.dy() * Exp(Op("Xlogy", {a - 1, x}) + Op("Xlog1py", {b - 1, -x}) - log_beta);
}

// A sample keeps its quantile as alpha changes.
Val GammaSample(Grad& g, int) {
  const Val alpha = g.x(-1), x = g.y();
  const Val density = Exp(Op("Xlogy", {alpha - 1, x}) - x - Lgamma(alpha));
  return g.dy() * DivNoNan(-IgammaSlopeInA(alpha, x), density);
}

// y / x, for an odd function with the slope 1/2 at 0.
Val OverArgument(Val y, Val x) { return Where(Equal(x, 0), 0.5, y / OneWhere(Equal(x, 0), x)); }

void RegisterArithmetic(GradientRegistry& rules) {
  rules.Broadcasting("Add AddV2", kShapes, [](Grad& g, int) { return g.dy(); });
  rules.Add("AddN AccumulateNV2", kShapes, [](Grad& g, int) { return g.dy(); });
  rules.Add("Sub", kShapes,
            [](Grad& g, int i) { return i == 0 ? SumTo(g.dy(), g.x(0)) : -SumTo(g.dy(), g.x(1)); });
  rules.Add("Neg", kShapes, [](Grad& g, int) { return -g.dy(); });
  rules.Broadcasting("Mul", kInputs, [](Grad& g, int i) { return g.dy() * Conj(g.x(1 - i)); });
  rules.Broadcasting("MulNoNan", kInputs, [](Grad& g, int i) {
    return i == 0 ? g.Again({g.dy(), Conj(g.x(1))}) : g.Again({Conj(g.x(0)), g.dy()});
  });
  rules.Broadcasting("Div RealDiv DivNoNan", kInputs, [](Grad& g, int i) {
    const Val scaled = g.Again({g.dy(), Conj(g.x(1))});
    return i == 0 ? scaled : -scaled * Conj(g.Again({g.x(0), g.x(1)}));
  });
  rules.Broadcasting("FloorMod Mod TruncateMod", kAll, [](Grad& g, int i) {
    return i == 0 ? g.dy() : g.dy() * Op("Round", (g.y() - g.x(0)) / g.x(1));
  });
  rules.Broadcasting("Pow", kAll, Pow);
  rules.Broadcasting("SquaredDifference", kInputs, [](Grad& g, int i) {
    return Cast(RealPart(g.dy()), g.dy().dtype()) * 2 * (g.x(i) - g.x(1 - i));
  });
  rules.Broadcasting("Maximum Minimum", kInputs, [](Grad& g, int i) {
    const Val is_first = g.Is("Maximum") ? g.x(0) >= g.x(1) : g.x(0) <= g.x(1);
    return i == 0 ? Where(is_first, g.dy(), 0) : Where(is_first, 0, g.dy());
  });
  rules.Add("Select", kShapes, Select);
  rules.Broadcasting("SelectV2", kShapes, Select);
  rules.Broadcasting("ClipByValue", kInputs, Clip);
  rules.Broadcasting("Xlogy Xlog1py Xdivy", kInputs, ProductWithZero);
  rules.Broadcasting("NextAfter", kShapes,
                     [](Grad& g, int i) { return i == 0 ? g.dy() : ZerosLike(g.dy()); });
  rules.Add("Cross", kInputs, [](Grad& g, int i) {
    return i == 0 ? g.Again({g.x(1), g.dy()}) : g.Again({g.dy(), g.x(0)});
  });
  rules.Add("Cast", kShapes, [](Grad& g, int) { return Cast(g.dy(), g.x().dtype()); });
  rules.Add("LinSpace", kShapes, [](Grad& g, int i) {
    const Val along = g.Again({Scalar(1 - i, g.dy().dtype()), Scalar(i, g.dy().dtype()), g.x(2)});
    return Sum(g.dy() * along, 0);
  });
  rules.None("Floor Ceil Round Rint FloorDiv TruncateDiv Range");
}

void RegisterPowers(GradientRegistry& rules) {
  rules.Pointwise("Abs", kInputs, [](Val x, Val) { return Op("Sign", x); });
  rules.Add("Sign", kAll, [](Grad& g, int) {
    if (!kComplexTypes.Has(g.x().dtype())) return ZerosLike(g.x());
    return DivNoNan(g.dy() - Square(g.y()) * Conj(g.dy()), g.x() * Conj(g.y()) * 2);
  });
  rules.Pointwise("Square", kInputs, [](Val x, Val) { return x * 2; });
  rules.Add("Sqrt", kOutputs, [](Grad& g, int) { return Op("SqrtGrad", {g.y(), g.dy()}); });
  rules.Add("Rsqrt", kOutputs, [](Grad& g, int) { return Op("RsqrtGrad", {g.y(), g.dy()}); });
  rules.Add("Reciprocal Inv", kOutputs,
            [](Grad& g, int) { return Op("ReciprocalGrad", {g.y(), g.dy()}); });
  rules.Formula("SqrtGrad", [](Grad& g) { return Vals{g.x(1) * 0.5 / Conj(g.x())}; });
  rules.Formula("RsqrtGrad",
                [](Grad& g) { return Vals{g.x(1) * -0.5 * Conj(Square(g.x()) * g.x())}; });
  rules.Formula("ReciprocalGrad InvGrad",
                [](Grad& g) { return Vals{-g.x(1) * Conj(Square(g.x()))}; });
  rules.Pointwise("Exp", kOutputs, [](Val, Val y) { return y; });
  rules.Pointwise("Expm1", kInputs, [](Val x, Val) { return Exp(x); });
  rules.Add("Log", kInputs, [](Grad& g, int) { return g.dy() / Conj(g.x()); });
  rules.Add("Log1p", kInputs, [](Grad& g, int) { return g.dy() / Conj(g.x() + 1); });
}

void RegisterTrigonometry(GradientRegistry& rules) {
  rules.Pointwise("Sin", kInputs, [](Val x, Val) { return Op("Cos", x); });
  rules.Pointwise("Cos", kInputs, [](Val x, Val) { return -Op("Sin", x); });
  rules.Pointwise("Tan", kOutputs, [](Val, Val y) { return Square(y) + 1; });
  rules.Pointwise("Sinh", kInputs, [](Val x, Val) { return Op("Cosh", x); });
  rules.Pointwise("Cosh", kInputs, [](Val x, Val) { return Op("Sinh", x); });
  rules.Pointwise("Asin", kInputs, [](Val x, Val) { return Rsqrt((1 - x) * (1 + x)); });
  rules.Pointwise("Acos", kInputs, [](Val x, Val) { return -Rsqrt((1 - x) * (1 + x)); });
  rules.Pointwise("Atan", kInputs, [](Val x, Val) { return 1 / (Square(x) + 1); });
  rules.Pointwise("Asinh", kOutputs, [](Val, Val y) { return 1 / Op("Cosh", y); });
  rules.Pointwise("Acosh", kOutputs, [](Val, Val y) { return 1 / Op("Sinh", y); });
  rules.Pointwise("Atanh", kInputs, [](Val x, Val) { return 1 / ((1 - x) * (1 + x)); });
  rules.Broadcasting("Atan2", kInputs, [](Grad& g, int i) {
    return g.dy() * (i == 0 ? g.x(1) : -g.x(0)) / (Square(g.x(0)) + Square(g.x(1)));
  });
}

void RegisterSpecialFunctions(GradientRegistry& rules) {
  rules.Pointwise("Erf", kInputs, [](Val x, Val) { return Exp(-Square(x)) * (2 / kSqrtPi); });
  rules.Pointwise("Erfc", kInputs, [](Val x, Val) { return Exp(-Square(x)) * (-2 / kSqrtPi); });
  rules.Pointwise("Erfinv", kOutputs, [](Val, Val y) { return Exp(Square(y)) * (kSqrtPi / 2); });
  rules.Pointwise("Ndtri", kOutputs, [](Val, Val y) {
    return Exp(Square(y) * 0.5) * (kSqrtPi * std::numbers::sqrt2);
  });
  rules.Pointwise("Lgamma", kInputs, [](Val x, Val) { return Op("Digamma", x); });
  rules.Pointwise("Digamma", kInputs, [](Val x, Val) {
    const Val wide = kHalfTypes.Has(x.dtype()) ? Cast(x, DType::kFloat32) : x;
    return Cast(Binary("Polygamma", 1, wide), x.dtype());
  });
  rules.Broadcasting("Polygamma", kInputs, [](Grad& g, int i) {
    return i == 0 ? Val() : g.dy() * g.Again({g.x(0) + 1, g.x(1)});
  });
  rules.Broadcasting("Zeta", kInputs, [](Grad& g, int i) {
    return i == 0 ? Val() : -g.dy() * g.x(0) * g.Again({g.x(0) + 1, g.x(1)});
  });
  rules.Broadcasting("Igamma Igammac", kInputs, Igamma);
  rules.Broadcasting("RandomGamma StatelessRandomGammaV2 StatelessRandomGammaV3", kAll,
                     GammaSample);
  rules.Broadcasting("Betainc", kInputs, Betainc);
}

void RegisterBesselAndIntegrals(GradientRegistry& rules) {
  rules.Pointwise("BesselI0", kInputs, [](Val x, Val) { return Op("BesselI1", x); });
  rules.Pointwise("BesselJ0", kInputs, [](Val x, Val) { return -Op("BesselJ1", x); });
  rules.Pointwise("BesselK0", kInputs, [](Val x, Val) { return -Op("BesselK1", x); });
  rules.Pointwise("BesselY0", kInputs, [](Val x, Val) { return -Op("BesselY1", x); });
  rules.Pointwise("BesselI1", kAll,
                  [](Val x, Val y) { return Op("BesselI0", x) - OverArgument(y, x); });
  rules.Pointwise("BesselJ1", kAll,
                  [](Val x, Val y) { return Op("BesselJ0", x) - OverArgument(y, x); });
  rules.Pointwise("BesselK1", kAll, [](Val x, Val y) { return -Op("BesselK0", x) - y / x; });
  rules.Pointwise("BesselY1", kAll, [](Val x, Val y) { return Op("BesselY0", x) - y / x; });
  rules.Pointwise("BesselI0e", kAll,
                  [](Val x, Val y) { return Op("BesselI1e", x) - Op("Sign", x) * y; });
  rules.Pointwise("BesselI1e", kAll, [](Val x, Val y) {
    return Op("BesselI0e", x) - Op("Sign", x) * y - OverArgument(y, x);
  });
  rules.Pointwise("BesselK0e", kAll, [](Val x, Val y) { return y - Op("BesselK1e", x); });
  rules.Pointwise("BesselK1e", kAll, [](Val x, Val y) { return y - y / x - Op("BesselK0e", x); });
  rules.Pointwise("Dawsn", kAll, [](Val x, Val y) { return 1 - x * y * 2; });
  rules.Pointwise("Expint", kInputs, [](Val x, Val) { return Exp(x) / x; });
  rules.Pointwise("FresnelCos", kInputs,
                  [](Val x, Val) { return Op("Cos", Square(x) * (std::numbers::pi / 2)); });
  rules.Pointwise("FresnelSin", kInputs,
                  [](Val x, Val) { return Op("Sin", Square(x) * (std::numbers::pi / 2)); });
  rules.Pointwise("Spence", kInputs, [](Val x, Val) {
    return Where(Equal(x, 1), (x - 3) * 0.5, Log(x) / OneWhere(Equal(x, 1), 1 - x));
  });
}

void RegisterComplex(GradientRegistry& rules) {
  rules.Broadcasting("Complex", kShapes, [](Grad& g, int i) {
    return Op(i == 0 ? "Real" : "Imag", {g.dy()}, {{"Tout", g.x().dtype()}});
  });
  rules.Add("Real", kShapes, [](Grad& g, int) { return Cast(g.dy(), g.x().dtype()); });
  rules.Add("Imag", kShapes, [](Grad& g, int) {
    return MakeComplex(Scalar(0, g.dy().dtype()), g.dy(), g.x().dtype());
  });
  rules.Add("Conj", kShapes, [](Grad& g, int) { return Conj(g.dy()); });
  rules.Add("ComplexAbs", kInputs,
            [](Grad& g, int) { return Cast(g.dy(), g.x().dtype()) * Op("Sign", g.x()); });
  rules.Add("Angle", kInputs, [](Grad& g, int) {
    return MakeComplex(Scalar(0, g.dy().dtype()), g.dy(), g.x().dtype()) / Conj(g.x());
  });
}

}  // namespace

TFC_GRADIENTS(math, elementwise) {
  RegisterArithmetic(rules);
  RegisterPowers(rules);
  RegisterTrigonometry(rules);
  RegisterSpecialFunctions(rules);
  RegisterBesselAndIntegrals(rules);
  RegisterComplex(rules);
}

}  // namespace tfcore
