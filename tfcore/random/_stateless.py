"""Random values that depend on nothing but a seed of two integers."""

from __future__ import annotations

import enum
import math
from typing import Any

import tfcore as tf
from tfcore._apply import apply_op, apply_single
from tfcore._arrays.support import (
    index_tensor,
)
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._static import static_int
from tfcore._tensor import Tensor
from tfcore.random._scaling import scale_gamma, shift_and_scale, uniform_between


class Algorithm(enum.Enum):
    """A counter-based generator. tfcore has Philox, as TensorFlow does on a CPU without XLA."""

    PHILOX = 1
    THREEFRY = 2
    AUTO_SELECT = 3


def algorithm_number(alg: Any) -> int:
    if isinstance(alg, str):
        names = {member.name.replace("_", ""): member for member in Algorithm}
        found = names.get(alg.upper().replace("_", "").replace("-", ""))
        if found is None:
            raise ValueError(f"alg must be 'philox', 'threefry' or 'auto_select', not {alg!r}.")
        return found.value
    return Algorithm(alg if isinstance(alg, Algorithm) else static_int(alg)).value


def _key_counter_alg(seed: Any, alg: Any) -> tuple[Tensor, Tensor, int]:
    key, counter = apply_op("StatelessRandomGetKeyCounter", seed)
    return key, counter, algorithm_number(alg)


def _draw(kind: str, shape: Any, seed: Any, alg: Any, *bounds: Any, **attrs: Any) -> Tensor:
    return apply_single(
        f"Stateless{kind}V2", index_tensor(shape), *_key_counter_alg(seed, alg), *bounds, **attrs
    )


def stateless_uniform(
    shape: Any,
    seed: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = tf.float32,
    name: str | None = None,
    alg: Any = "auto_select",
) -> Tensor:
    """`uniform` from a seed. Integers with both limits None take the dtype's whole range."""

    def draw(kind: str, *bounds: Any, **attrs: Any) -> Tensor:
        return _draw("Random" + kind, shape, seed, alg, *bounds, **attrs)

    return uniform_between(draw, minval, maxval, dtype, name)


def stateless_normal(
    shape: Any,
    seed: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = tf.float32,
    name: str | None = None,
    alg: Any = "auto_select",
) -> Tensor:
    """`normal` from a seed."""
    return shift_and_scale(_draw("RandomNormal", shape, seed, alg, dtype=dtype), mean, stddev, name)


def stateless_truncated_normal(
    shape: Any,
    seed: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = tf.float32,
    name: str | None = None,
    alg: Any = "auto_select",
) -> Tensor:
    """`truncated_normal` from a seed."""
    return shift_and_scale(
        _draw("TruncatedNormal", shape, seed, alg, dtype=dtype), mean, stddev, name
    )


def stateless_parameterized_truncated_normal(
    shape: Any,
    seed: Any,
    means: Any = 0.0,
    stddevs: Any = 1.0,
    minvals: Any = -2.0,
    maxvals: Any = 2.0,
    name: str | None = None,
) -> Tensor:
    """Normal values between any limits. The parameters broadcast to `shape`."""
    parameters = to_matching_tensors([means, stddevs, minvals, maxvals])
    mean, stddev, low, high = (tf.cast(p, tf.float64) for p in parameters)
    # The distribution function is inverted in the lower tail, where it keeps its precision.
    side = tf.where(low + high > 2 * mean, -tf.ones([], tf.float64), 1.0)
    first, last = (
        tf.math.erfc(side * (mean - limit) / stddev / math.sqrt(2)) / 2 for limit in (low, high)
    )
    place = first + (last - first) * stateless_uniform(shape, seed, dtype=tf.float64)
    values = tf.clip_by_value(mean + side * stddev * tf.math.ndtri(place), low, high)
    return tf.cast(values, parameters[0].dtype, name)


def stateless_categorical(
    logits: Any, num_samples: Any, seed: Any, dtype: Any = tf.int64, name: str | None = None
) -> Tensor:
    """`categorical` from a seed."""
    return apply_single(
        "StatelessMultinomial", logits, num_samples, seed, output_dtype=dtype, name=name
    )


def stateless_gamma(
    shape: Any,
    seed: Any,
    alpha: Any,
    beta: Any = None,
    dtype: Any = tf.float32,
    name: str | None = None,
) -> Tensor:
    """`gamma` from a seed. Here `shape` is the result's, and ends with that of the parameters."""
    alpha, beta = (tf.convert_to_tensor(1 if p is None else p, dtype) for p in (alpha, beta))
    source = _key_counter_alg(seed, Algorithm.AUTO_SELECT)
    draws = apply_single(
        "StatelessRandomGammaV3", index_tensor(shape), *source, alpha + tf.zeros_like(beta)
    )
    return scale_gamma(draws, beta, name)


def stateless_poisson(
    shape: Any, seed: Any, lam: Any, dtype: Any = tf.int32, name: str | None = None
) -> Tensor:
    """`poisson` from a seed. Here `shape` is the result's, and ends with that of `lam`."""
    return apply_single(
        "StatelessRandomPoisson", index_tensor(shape), seed, lam, dtype=dtype, name=name
    )


def stateless_binomial(
    shape: Any,
    seed: Any,
    counts: Any,
    probs: Any,
    output_dtype: Any = tf.int32,
    name: str | None = None,
) -> Tensor:
    """The numbers of successes in `counts` trials. `shape` ends with that of the parameters."""
    probs = to_tensor(probs, hint=tf.float32)
    return apply_single(
        "StatelessRandomBinomial",
        index_tensor(shape),
        seed,
        to_tensor(counts, probs.dtype),
        probs,
        dtype=output_dtype,
        name=name,
    )


def stateless_shuffle(
    value: Any, seed: Any, alg: Any = "auto_select", name: str | None = None
) -> Tensor:
    """`shuffle` from a seed."""
    return apply_single("StatelessShuffle", value, *_key_counter_alg(seed, alg), name=name)


def split(seed: Any, num: Any = 2, alg: Any = "auto_select") -> Tensor:
    """Makes `num` independent seeds of one, as the rows of a matrix."""
    seed = to_tensor(seed)
    return stateless_uniform([num, 2], seed, None, None, seed.dtype, alg=alg)


def fold_in(seed: Any, data: Any, alg: Any = "auto_select") -> Tensor:
    """A new seed that depends on this one and on an integer."""
    data = to_tensor(data)
    return tf.stack([stateless_uniform([], seed, None, None, data.dtype, alg=alg), data])


stateless_split = split
stateless_fold_in = fold_in
