"""Cases for csrc/ops/math."""

import numpy as np

from tests.compat import case, knows_less, other_values, scenario
from tests.compat.draw import COMPLEX, INTEGERS, QUANTIZED, dtype_name


def operands(g, dtype, first=(None, None), second=(None, None)):
    """Two arrays that broadcast together, within the given bounds."""
    shape = g.shape()
    return (
        g.array(g.broadcastable(shape), dtype, *first),
        g.array(g.broadcastable(shape), dtype, *second),
    )


def nonzero(array):
    return np.where(array == 0, np.ones_like(array), array)


def with_zeros(g, array):
    return np.where(g.array(array.shape, "bool"), array, np.zeros_like(array))


# One operand

ROUND_OF_INTEGERS = other_values(
    "An integer rounds to itself. TensorFlow's kernel gives 0.",
    when=lambda args: dtype_name(args.x.dtype) in INTEGERS,
)
ERF_OF_INFINITY = other_values(
    "The error function of a float64 infinity is 1 or -1, where TensorFlow gives NaN.",
    when=lambda args: args.x.dtype == np.float64 and np.isinf(args.x).any(),
)


@case("Neg", "Abs", "Floor", "Ceil", "Rint", "IsNan", "IsInf", "IsFinite", tolerance=0)
@case("Round", tolerance=0, differences=[ROUND_OF_INTEGERS])
@case("Sign", "Square", "Sqrt", "Rsqrt", "Inv", "Reciprocal", "Exp", "Expm1", "Log", "Log1p")
@case("Sin", "Cos", "Tan", "Asin", "Atan", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh")
@case("Erf", differences=[ERF_OF_INFINITY])
@case("Erfc", "Invert", "PopulationCount", "ComplexAbs")
def unary(g):
    x = g.with_specials(g.array(g.shape(), g.dtype()))
    if g.op == "ComplexAbs":
        return {"x": x, "Tout": x.real.dtype}
    return {"x": x}


@case("Acos")
def acos(g):
    # The kernel lists integer types that the schema does not allow.
    return {"x": g.with_specials(g.array(g.shape(), g.dtype(without=INTEGERS), -1.2, 1.2))}


@case("Erfinv", "Ndtri", tolerance=4)
def inverse_distribution(g):
    return {"x": g.with_specials(g.array(g.shape(), g.dtype(), -1.1, 1.1))}


@case("Lgamma", "Digamma", tolerance=10)
def gamma(g):
    return {"x": g.array(g.shape(), g.dtype(), -3, 20)}


@case("InvGrad", "ReciprocalGrad", "SqrtGrad", "RsqrtGrad")
def gradient(g):
    y = g.array(g.shape(), g.dtype())
    return {"y": y, "dy": with_zeros(g, g.array(y.shape, y.dtype))}


@case("Real", "Imag", "Angle")
def complex_part(g):
    x = g.array(g.shape(), g.dtype())
    return {"input": x, "Tout": x.real.dtype}


@case("Conj", tolerance=0)
def conj(g):
    return {"input": g.array(g.shape(), g.dtype())}


@case("LogicalNot")
def logical_not(g):
    return {"x": g.array(g.shape(), "bool")}


# Two operands


@case("Add", "AddV2", "Sub", "Maximum", "Minimum", tolerance=0)
@case("Mul", "SquaredDifference", "Atan2", "Less", "LessEqual", "Greater", "GreaterEqual")
@case("BitwiseAnd", "BitwiseOr", "BitwiseXor")
def binary(g):
    x, y = operands(g, g.dtype())
    return {"x": g.with_specials(x), "y": g.with_specials(y)}


@case("Div", "RealDiv", "FloorDiv", "TruncateDiv", "Mod", "FloorMod", "TruncateMod")
def division(g):
    x, y = operands(g, g.dtype())
    return {"x": x, "y": nonzero(y) if g.bool(0.9) else y}


@case("DivNoNan", "MulNoNan", "Xdivy", "Xlogy", "Xlog1py", tolerance=2)
def guarded(g):
    x, y = operands(g, g.dtype())
    if g.op.startswith("X"):
        return {"x": with_zeros(g, x), "y": g.with_specials(y)}
    return {"x": g.with_specials(x), "y": with_zeros(g, y)}


@case("Pow", tolerance=4)
def power(g):
    x, y = operands(g, g.dtype(), second=(0 if g.bool(0.8) else -2, 4))
    return {"x": x, "y": y}


@case("LeftShift", "RightShift")
def shift(g):
    x, y = operands(g, g.dtype(), (-100, 100), (-3, 70))
    return {"x": x, "y": y}


@case("LogicalAnd", "LogicalOr")
def logical(g):
    return dict(zip("xy", operands(g, "bool"), strict=True))


RANK_MAY_BE_ZERO = knows_less(
    "Without `incompatible_shape_error`, the result's rank is unknown while the shapes may still"
    " clash. TensorFlow infers a rank that its result then may not have.",
    when=lambda args: not args.incompatible_shape_error,
)


@case("Equal", "NotEqual", differences=[RANK_MAY_BE_ZERO])
def equality(g):
    x, y = operands(g, g.dtype(storage=True), (0, 2), (0, 2))
    if dtype_name(x.dtype) not in (*QUANTIZED, "string"):
        x, y = with_zeros(g, x), with_zeros(g, g.with_specials(y))
    return {"x": x, "y": y, "incompatible_shape_error": g.bool()}


@case("ApproximateEqual")
def approximate_equal(g):
    x = g.array(g.shape(), g.dtype())
    return {"x": x, "y": g.with_specials(g.array(x.shape, x.dtype)), "tolerance": g.float(0, 3)}


@case("Complex", tolerance=0)
def make_complex(g):
    real, imag = operands(g, g.dtype())
    return {"real": real, "imag": imag, "Tout": np.result_type(real, np.complex64)}


@case("NextAfter", tolerance=0)
def next_after(g):
    return dict(zip(["x1", "x2"], operands(g, g.dtype()), strict=True))


@case("Igamma", "Igammac", tolerance=10)
def incomplete_gamma(g):
    return dict(zip("ax", operands(g, g.dtype(), (-1, 20), (-1, 20)), strict=True))


@case("Zeta", tolerance=10)
def zeta(g):
    return dict(zip("xq", operands(g, g.dtype(), (0.5, 8), (-1, 12)), strict=True))


@case("Polygamma", tolerance=10)
def polygamma(g):
    a, x = operands(g, g.dtype(), (0, 5), (0.1, 12))
    return {"a": np.asarray(np.round(a)), "x": x}


# Three or more


def same_or_scalar(g, shape, dtype, low=None, high=None):
    return g.array(shape if g.bool(0.6) else [], dtype, low, high)


@case("Betainc", tolerance=10)
def betainc(g):
    shape, dtype = g.shape(), g.dtype()
    a, b = (same_or_scalar(g, shape, dtype, -0.5, 10) for _ in range(2))
    return {"a": a, "b": b, "x": same_or_scalar(g, shape, dtype, -0.1, 1.1)}


@case("ClipByValue", tolerance=0)
def clip(g):
    t = g.with_specials(g.array(g.shape(), g.dtype()))
    return {
        "t": t,
        "clip_value_min": same_or_scalar(g, t.shape, t.dtype, -3, 1),
        "clip_value_max": same_or_scalar(g, t.shape, t.dtype, 1, 3),
    }


@case("Select", tolerance=0)
def select(g):
    x = g.array(g.shape(), g.dtype())
    condition = g.array(g.choice([(), x.shape[:1], x.shape]), "bool")
    return {"condition": condition, "x": x, "y": g.array(x.shape, x.dtype)}


@case("SelectV2", tolerance=0)
def select_v2(g):
    shape, dtype = g.shape(), g.dtype()
    t, e = (g.array(g.broadcastable(shape), dtype) for _ in range(2))
    return {"condition": g.array(g.broadcastable(shape), "bool"), "t": t, "e": e}


@case("AddN", tolerance=4)
def add_n(g):
    shape, dtype = g.shape(), g.dtype()
    return {"inputs": [g.array(shape, dtype) for _ in range(g.int(1, 10))]}


@scenario("AccumulateNV2", rounds=8)
def accumulate(tf, g):
    """TensorFlow has no kernel for it, and rewrites it in graphs."""
    shape, dtype = g.shape(), g.choice(["float32", "float64", "int32"])
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        inputs = [tf.constant(g.array(shape, dtype)) for _ in range(g.int(1, 4))]
        return session.run(tf.raw_ops.AccumulateNV2(inputs=inputs, shape=shape))


@case("Cross", tolerance=4)
def cross(g):
    a = g.array([*g.shape(0, 2), 3], g.dtype())
    return {"a": a, "b": g.array(a.shape, a.dtype)}


# Conversions and sequences

CASTABLE = ("float16", "bfloat16", "float32", "float64", *INTEGERS, *COMPLEX, "bool")
ALWAYS_TRUNCATES = other_values(
    "`Truncate` applies to every cast to a narrower float. TensorFlow rounds all the same from"
    " float64 and complex numbers to 16-bit floats.",
    when=lambda args: args.Truncate and args.x.itemsize >= 8 and args.DstT.itemsize == 2,
)
KEEPS_THE_EXPONENT = other_values(
    "`Truncate` from float64 to complex64 drops only bits that do not fit. TensorFlow clears some"
    " of the exponent too.",
    when=lambda args: args.Truncate and (args.x.dtype, args.DstT) == (np.float64, np.complex64),
)


@case("Cast", tolerance=0, differences=[ALWAYS_TRUNCATES, KEEPS_THE_EXPONENT])
def cast(g):
    g.period = 8 * len(CASTABLE)
    source, target = CASTABLE[g.round % len(CASTABLE)], g.choice(CASTABLE)
    # C++ leaves a negative float's conversion to an unsigned type undefined.
    low = 0 if target.startswith("uint") and source not in INTEGERS else -100
    x = g.array(g.shape(), source, low, 100)
    return {"x": x, "DstT": g.array([], target).dtype, "Truncate": g.bool()}


@case("Bucketize")
def bucketize(g):
    boundaries = sorted(g.choice([g.float(), float(g.int(-3, 3))]) for _ in range(g.int(0, 6)))
    return {"input": g.with_specials(g.array(g.shape(), g.dtype())), "boundaries": boundaries}


@case("Range", tolerance=4)
def arange(g):
    dtype = g.dtype("Tidx")
    start, limit = g.array([], dtype), g.array([], dtype)
    step = g.int(1, 3) if dtype.kind == "i" else g.float(0.1, 2)
    return {
        "start": start,
        "limit": limit,
        "delta": np.array(step if start < limit else -step, dtype),
    }


@case("LinSpace")
def linspace(g):
    dtype = g.dtype()
    num = g.array([], g.dtype("Tidx"), 1, 9)
    return {"start": g.array([], dtype), "stop": g.array([], dtype), "num": num}


@case(
    *("BesselI0", "BesselI0e", "BesselI1", "BesselI1e", "BesselJ0", "BesselJ1"),
    *("Dawsn", "FresnelCos", "FresnelSin"),
    tolerance=4,
)
def integral_function(g):
    limit = g.choice([2, 9])
    return {"x": g.array(g.shape(), g.dtype(), -limit, limit)}


@case(
    *("BesselK0", "BesselK0e", "BesselK1", "BesselK1e", "BesselY0", "BesselY1", "Expint", "Spence"),
    tolerance=4,
)
def integral_function_of_positives(g):
    return {"x": g.array(g.shape(), g.dtype(), 0.01, g.choice([2, 9, 60]))}
