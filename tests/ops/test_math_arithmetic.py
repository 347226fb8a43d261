"""Elementwise arithmetic in every dtype, sums of tensors, casts and sequences."""

import ml_dtypes
import numpy as np
import pytest

from tfcore import errors, raw_ops

SIGNED = ["int8", "int16", "int32", "int64"]
INTEGERS = [*SIGNED, "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", ml_dtypes.bfloat16, "float32", "float64"]
EXPONENTIAL = ["Exp", "Expm1", "Log", "Log1p", "Sqrt", "Sinh", "Cosh", "Asinh", "Atanh"]
TRIGONOMETRIC = ["Sin", "Cos", "Tan", "Asin", "Acos", "Atan"]
COMPARISONS = {
    "Less": np.less,
    "LessEqual": np.less_equal,
    "Greater": np.greater,
    "GreaterEqual": np.greater_equal,
    "Equal": np.equal,
    "NotEqual": np.not_equal,
}
EXACT = {
    "AddV2": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Maximum": np.maximum,
    "Minimum": np.minimum,
    **COMPARISONS,
}


def check(op, truth, x, y):
    with np.errstate(all="ignore"):
        expected = truth(x, y)
    got = getattr(raw_ops, op)(x=x, y=y).numpy()
    assert got.dtype == expected.dtype, op
    wide = expected.dtype if expected.dtype.kind in "iub" else np.float64
    np.testing.assert_array_equal(got.astype(wide), expected.astype(wide), err_msg=op)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_wrap_and_never_trap(dtype):
    info = np.iinfo(dtype)
    values = [v for v in (info.min, -7, -1, 1, 2, 7, info.max - 1, info.max) if v >= info.min and v]
    x = np.array(values, dtype)
    more = {
        "FloorDiv": np.floor_divide,
        "FloorMod": np.mod,
        "TruncateDiv": lambda a, b: (a - np.fmod(a, b)) // b,
        "BitwiseAnd": np.bitwise_and,
        "BitwiseOr": np.bitwise_or,
        "BitwiseXor": np.bitwise_xor,
    }
    for op, truth in {**EXACT, **more}.items():
        check(op, truth, x[:, None], x)
    ones = [(v % 2**info.bits).bit_count() for v in values]
    assert raw_ops.PopulationCount(x=x).numpy().tolist() == ones


@pytest.mark.parametrize("dtype", FLOATS)
def test_floats_follow_ieee(dtype):
    x = np.array([0, -0.0, 1.5, -2.25, 7, 1e-3, np.inf, -np.inf, np.nan], dtype)
    for op, truth in {**EXACT, "RealDiv": np.divide, "TruncateMod": np.fmod}.items():
        check(op, truth, x[:, None], x)
    check("DivNoNan", lambda a, b: np.where(b == 0, np.zeros_like(a), a / b), x[:, None], x)
    check("MulNoNan", lambda a, b: np.where(b == 0, np.zeros_like(a), a * b), x[:, None], x)


@pytest.mark.parametrize("op", ["Div", "FloorDiv", "TruncateDiv", "Mod", "FloorMod", "TruncateMod"])
def test_integer_division_by_zero(op):
    divisors = np.ones(50_000, np.int32)
    divisors[-1] = 0
    with pytest.raises(errors.InvalidArgumentError, match="division by zero"):
        getattr(raw_ops, op)(x=np.int32(1), y=divisors)


@pytest.mark.parametrize("dtype", SIGNED)
def test_integer_powers(dtype):
    check("Pow", np.power, np.array([[-3], [0], [1], [5]], dtype), np.array([0, 1, 4, 99], dtype))
    with pytest.raises(errors.InvalidArgumentError, match="negative power -1"):
        raw_ops.Pow(x=np.array(2, dtype), y=np.array(-1, dtype))


def test_shift_distances_are_clamped():
    distances = np.int8([-1, 3, 7, 100])
    assert raw_ops.LeftShift(x=np.int8(1), y=distances).numpy().tolist() == [1, 8, -128, -128]
    assert raw_ops.RightShift(x=np.int8(-64), y=distances).numpy().tolist() == [-64, -8, -1, -1]


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize("op", [*EXPONENTIAL, *TRIGONOMETRIC])
def test_transcendental(op, dtype):
    x = np.array([1e-3, 0.2, 0.6, 0.9]) * (1 - 0.7j if dtype.startswith("complex") else 1)
    x = x.astype(dtype)
    truth = getattr(np, op.lower().replace("a", "arc", 1) if op[0] == "A" else op.lower())
    expected = truth(x.astype(np.result_type(x, np.longdouble)))
    rtol = max(4 * np.finfo(dtype).eps, 1e-13)
    np.testing.assert_allclose(getattr(raw_ops, op)(x=x).numpy(), expected, rtol=rtol)


def test_complex_parts():
    z = raw_ops.Complex(real=np.float32([3, -1]), imag=np.float32(4))
    assert raw_ops.Conj(input=z).numpy().tolist() == [3 - 4j, -1 - 4j]
    assert raw_ops.Real(input=z).numpy().tolist() == [3, -1]
    assert raw_ops.Imag(input=z).numpy().tolist() == [4, 4]
    np.testing.assert_allclose(raw_ops.ComplexAbs(x=z).numpy(), [5, 17**0.5], rtol=1e-6)
    np.testing.assert_allclose(raw_ops.Angle(input=z).numpy(), np.angle(z.numpy()), rtol=1e-6)


def test_clip():
    t = np.float32([-5, 0.5, 5, np.nan])
    got = raw_ops.ClipByValue(t=t, clip_value_min=np.float32(0), clip_value_max=np.ones_like(t))
    np.testing.assert_array_equal(got.numpy(), [0, 0.5, 1, np.nan])
    with pytest.raises(errors.InvalidArgumentError, match="bound"):
        raw_ops.ClipByValue(t=t, clip_value_min=t[:1], clip_value_max=t)


@pytest.mark.parametrize("dtype", ["float32", "int64", "int16", "complex128"])
@pytest.mark.parametrize("count", [1, 2, 5])
def test_add_n(dtype, count):
    terms = np.random.default_rng(0).integers(-99, 99, (count, 30_001)).astype(dtype)
    np.testing.assert_array_equal(raw_ops.AddN(inputs=list(terms)).numpy(), terms.sum(axis=0))


def test_add_n_rounds_halves_once():
    assert raw_ops.AddN(inputs=[np.float16(2048), *[np.float16(1)] * 10]).numpy() == 2058


def test_add_n_does_not_broadcast():
    with pytest.raises(errors.InvalidArgumentError, match=r"input 1 has shape \[1\]"):
        raw_ops.AddN(inputs=[np.zeros(2), np.zeros(1)])


def test_cross():
    a, b = np.random.default_rng(0).integers(-9, 9, (2, 4, 3), np.int32)
    np.testing.assert_array_equal(raw_ops.Cross(a=a, b=b).numpy(), np.cross(a, b), strict=True)
    with pytest.raises(errors.InvalidArgumentError, match="3-vector"):
        raw_ops.Cross(a=a[:, :2], b=b[:, :2])


def test_cast_truncates_on_request():
    x = np.float32([1 + 2**-7 + 2**-8, np.nan])
    for truncate, expected in ((False, 1 + 2**-6), (True, 1 + 2**-7)):
        got = raw_ops.Cast(x=x, DstT=np.dtype(ml_dtypes.bfloat16), Truncate=truncate).numpy()
        np.testing.assert_array_equal(got.astype(np.float32), [expected, np.nan])


def test_cast_does_not_parse_strings():
    with pytest.raises(errors.UnimplementedError, match="string to float32"):
        raw_ops.Cast(x=np.array([b"1"], object), DstT=np.float32)


def test_bucketize():
    x = np.float32([-1, 0, 0.5, 2, 9])
    assert raw_ops.Bucketize(input=x, boundaries=[0, 2]).numpy().tolist() == [0, 1, 1, 2, 2]
    with pytest.raises(errors.InvalidArgumentError, match="ascending"):
        raw_ops.Bucketize(input=x, boundaries=[2, 0])


def arange(dtype, *values):
    start, limit, delta = (np.array(value, dtype) for value in values)
    return raw_ops.Range(start=start, limit=limit, delta=delta).numpy()


def test_range():
    assert arange("int32", 5, -3, -3).tolist() == [5, 2, -1]
    assert arange("int32", 2, 2, 1).tolist() == []
    assert arange("int64", -(2**63), 2**63 - 1, 2**62).tolist() == [-(2**63), -(2**62), 0, 2**62]
    steps = arange("float32", 0, 10_000, 0.1)
    np.testing.assert_allclose(steps, np.arange(100_000) / 10, rtol=1e-7)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ((0, 1, 0), "must not be 0"),
        ((1, 0, 1), "do not lead"),
        ((0, np.nan, 1), "do not lead"),
        ((0, np.inf, 1), "too long"),
        (([0, 1], 1, 1), "scalar"),
    ],
)
def test_bad_range(values, message):
    with pytest.raises(errors.InvalidArgumentError, match=message):
        arange("float32", *values)


def test_linspace():
    start, stop = np.float64(0.1), np.float64(0.7)
    for num in (1, 7):
        got = raw_ops.LinSpace(start=start, stop=stop, num=np.int32(num)).numpy()
        np.testing.assert_allclose(got, np.linspace(start, stop, num), rtol=1e-15)
    assert got[-1] == stop
    with pytest.raises(errors.InvalidArgumentError, match="positive"):
        raw_ops.LinSpace(start=start, stop=stop, num=np.int32(0))
