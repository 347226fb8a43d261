"""Cases for csrc/ops/quantize."""

from tests.compat import case, laxer, other_values
from tests.compat.draw import QUANTIZED


def ranged(g, dtype, names=("min_range", "max_range"), *, per_axis=True):
    """The input's shape, and the arguments that give its range."""
    shape = g.shape(1, 3, empty=False)
    axis = g.int(-1, len(shape) - 1) if per_axis else -1
    size = [] if axis < 0 else [shape[axis]]
    low, high = g.array(size, dtype, -3, 0.5), g.array(size, dtype, 0.5, 3)
    return shape, {names[0]: low, names[1]: high, "axis": axis, "narrow_range": g.bool()}


@case(
    "QuantizeV2",
    differences=[
        other_values(
            "With an axis of length 1, the output range is a vector, as its inferred shape says.",
            when=lambda a: a.min_range.shape == (1,),
        ),
        other_values(
            "Large values saturate at the largest qint32, not at the float below it.",
            when=lambda a: a.T.names == ("qint32",) and a.mode == "MIN_FIRST",
        ),
    ],
)
def quantize(g):
    dtype, mode = g.dtype(among=QUANTIZED), g.choice(["MIN_COMBINED", "MIN_FIRST", "SCALED"])
    shape, arguments = ranged(g, "float32", per_axis=mode != "MIN_FIRST")
    if mode == "SCALED":
        arguments["round_mode"] = g.choice(["HALF_AWAY_FROM_ZERO", "HALF_TO_EVEN"])
    return {"input": g.array(shape), "T": dtype, "mode": mode, **arguments}


@case("Dequantize")
def dequantize(g):
    dtype, mode = g.dtype(among=QUANTIZED), g.choice(["MIN_COMBINED", "MIN_FIRST", "SCALED"])
    shape, arguments = ranged(g, "float32")
    if mode == "MIN_COMBINED":
        arguments["dtype"] = g.dtype("dtype")
    return {"input": g.array(shape, dtype, -30000, 30000), "mode": mode, **arguments}


@case(
    "QuantizeAndDequantizeV2",
    "QuantizeAndDequantizeV3",
    "QuantizeAndDequantizeV4",
    differences=[
        laxer(
            "A range may be given for each position of `axis`.",
            when=lambda a: a.axis >= 0 and "must be a scalar" in a.error,
        )
    ],
)
def round_trip(g):
    dtype = g.dtype()
    shape, arguments = ranged(g, dtype, ("input_min", "input_max"))
    if g.op.endswith("V3"):
        arguments["num_bits"] = g.array([], "int32", 2, 9)
    else:
        arguments |= {"num_bits": g.int(2, 9), "round_mode": g.choice(["HALF_TO_EVEN", "HALF_UP"])}
    arguments |= {"signed_input": g.bool(), "range_given": g.bool()}
    return {"input": g.array(shape, dtype), **arguments}
