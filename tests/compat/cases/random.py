"""Cases for csrc/ops/random."""

import numpy as np

from tests.compat import case, laxer, other_values, scenario, stricter
from tests.compat.draw import dtype_name

SHORT_COUNTER = stricter(
    "A counter must have two elements.", when=lambda a: "counter needs" in a.error
)


def stream(g):
    """The arguments that name a stateless op's stream."""
    is_keyed = g.op.endswith(("V2", "V3", "Shuffle")) and g.op != "StatelessRandomGammaV2"
    if not is_keyed:
        return {"seed": g.array([2], g.dtype("Tseed"), -(2**63), 2**63)}
    counter = g.array([2], "uint64", 0, 2**64)
    if g.bool(0.3):
        counter[0] = 2**64 - 2  # carries into the high half
    key = g.array([1], "uint64", 0, 2**64)
    return {"key": key, "counter": counter, "alg": np.int32(g.choice([1, 3]))}


def sample_shape(g):
    return np.array(g.shape(0, 3, high=9), g.dtype("Tshape" if g.op.endswith("V2") else "T"))


def integer_range(g, dtype):
    limit = g.choice([9, 2**63])
    low, high = sorted(g.array([2], dtype, -limit, limit))
    return {"minval": low, "maxval": high}


@case(
    "StatelessRandomUniform",
    "StatelessRandomUniformV2",
    "StatelessRandomUniformFullIntV2",
    tolerance=0,
    differences=[SHORT_COUNTER],
)
@case(
    "StatelessRandomUniformFullInt",
    differences=[
        laxer(
            "The seed may be unsigned, as the schema says.", when=lambda a: a.seed.dtype.kind == "u"
        )
    ],
)
# These go through the C library's log, sin and cos, whose last bits vary.
@case(
    "StatelessRandomNormal",
    "StatelessRandomNormalV2",
    "StatelessTruncatedNormal",
    "StatelessTruncatedNormalV2",
    tolerance=0.05,
    differences=[SHORT_COUNTER],
)
def stateless(g):
    return {"dtype": g.dtype("dtype"), "shape": sample_shape(g), **stream(g)}


@case("StatelessRandomUniformInt", "StatelessRandomUniformIntV2", differences=[SHORT_COUNTER])
def stateless_range(g):
    return {**integer_range(g, g.dtype("dtype")), "shape": sample_shape(g), **stream(g)}


def multinomial_arguments(g):
    logits = g.array([g.dim(), g.dim(empty=False)], g.dtype())
    logits[:, 1:] = g.with_specials(logits[:, 1:])
    return {"logits": logits, "num_samples": np.int32(g.dim(9))}


@case("StatelessMultinomial")
def stateless_multinomial(g):
    return {**multinomial_arguments(g), "output_dtype": g.dtype("output_dtype"), **stream(g)}


@case("StatelessShuffle", tolerance=0)
def stateless_shuffle(g):
    return {"value": g.array(g.shape(0, 2, high=12), g.dtype()), **stream(g)}


@case("StatelessRandomGetKeyCounter", "StatelessRandomGetKeyCounterAlg")
def key_and_counter(g):
    return stream(g)


@case("StatelessRandomGetAlg")
def algorithm(g):
    return {}


def three_runs(tf, g, **arguments):
    """A seeded node's inferred shape, and its results as its stream advances."""
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        for name, value in arguments.items():
            if isinstance(value, np.ndarray | np.generic):
                arguments[name] = tf.constant(value, tf.as_dtype(dtype_name(value.dtype)))
        node = getattr(tf.raw_ops, g.op)(**arguments, seed=g.int(-9, 2**40), seed2=g.int(1, 99))
        runs = [session.run(node) for _ in range(3)]
        return np.array(node.shape.as_list(), np.int64), runs


def samples(tf, g):
    dtype = tf.as_dtype(dtype_name(g.dtype("dtype")))
    return three_runs(tf, g, shape=sample_shape(g), dtype=dtype)


@scenario("RandomUniform", tolerance=0, rounds=8)
def random_uniform(tf, g):
    return samples(tf, g)


@scenario("RandomStandardNormal", tolerance=0.05, rounds=8)
def random_normal(tf, g):
    return samples(tf, g)


@scenario("TruncatedNormal", tolerance=0.05, rounds=8)
def truncated_normal(tf, g):
    return samples(tf, g)


@scenario("RandomUniformInt", rounds=8)
def random_range(tf, g):
    return three_runs(tf, g, **integer_range(g, g.dtype("Tout")), shape=sample_shape(g))


@scenario("RandomShuffle", tolerance=0)
def random_shuffle(tf, g):
    return three_runs(tf, g, value=g.array(g.shape(0, 2, high=12), g.dtype()))


@scenario("Multinomial", rounds=8)
def multinomial(tf, g):
    return three_runs(tf, g, **multinomial_arguments(g))


def shape_ending_with(g, parameter):
    return np.array([*g.shape(0, 1), *parameter.shape], np.int32)


SAMPLE_SHAPE = stricter(
    "Even an empty shape must end with the parameter's.", when=lambda a: "must end with" in a.error
)


@case("StatelessRandomGammaV2", differences=[SAMPLE_SHAPE])
@case("StatelessRandomGammaV3", differences=[SAMPLE_SHAPE, SHORT_COUNTER])
def stateless_gamma(g):
    alpha = g.array(g.shape(0, 2), g.dtype("dtype"), 0.2, 4)
    alpha.flat[:1] = g.choice([1, 2])
    return {"shape": shape_ending_with(g, alpha), "alpha": alpha, **stream(g)}


@scenario("RandomGamma", rounds=8)
def random_gamma(tf, g):
    alpha = g.array(g.shape(0, 2), g.dtype("T"), 0.2, 4)
    return three_runs(tf, g, shape=np.array(g.shape(0, 2), np.int32), alpha=alpha)


@case(
    "StatelessRandomPoisson",
    differences=[
        SAMPLE_SHAPE,
        other_values("A negative rate gives NaN, and not 0.", when=lambda a: (a.lam < 0).any()),
    ],
)
def stateless_poisson(g):
    lam = g.array(g.shape(0, 2), g.dtype("Rtype"), 1, 30)
    return {"shape": shape_ending_with(g, lam), "lam": lam, "dtype": g.dtype("dtype"), **stream(g)}


@scenario("RandomPoissonV2", rounds=8)
def random_poisson(tf, g):
    rate = g.array(g.shape(0, 2), g.dtype("R"), 1, 30)
    return three_runs(tf, g, shape=np.array(g.shape(0, 2), np.int32), rate=rate)


@case("StatelessRandomBinomial", tolerance=0)
def stateless_binomial(g):
    counts = g.array(g.shape(0, 2), "int32", 1, 90).astype(g.dtype("T"))
    probs = np.array(g.choice([0, 0.125, 0.25, 0.5, 0.75, 1]), counts.dtype)
    arguments = {"counts": counts, "probs": probs, "dtype": g.dtype("dtype")}
    return {"shape": shape_ending_with(g, counts), **arguments, **stream(g)}


@scenario("RngReadAndSkip")
def read_and_skip(tf, g):
    state = tf.Variable(np.array([g.choice([0, -2]), g.int(0, 9), g.int(0, 9)], np.int64))
    delta = np.uint64(g.int(0, 99))
    return [tf.raw_ops.RngReadAndSkip(resource=state.handle, alg=1, delta=delta) for _ in range(3)]
