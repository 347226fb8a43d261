"""Random values that differ from call to call, in a sequence that the seeds decide."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._arrays.support import (
    index_tensor,
)
from tfcore._tensor import Tensor
from tfcore.random._scaling import scale_gamma, shift_and_scale, uniform_between
from tfcore.random._seeds import seed_attrs


def normal(
    shape: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = tf.float32,
    seed: Any = None,
    name: str | None = None,
) -> Tensor:
    """Normally distributed values."""
    draws = apply_single(
        "RandomStandardNormal", index_tensor(shape), dtype=dtype, **seed_attrs(seed)
    )
    return shift_and_scale(draws, mean, stddev, name)


def truncated_normal(
    shape: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = tf.float32,
    seed: Any = None,
    name: str | None = None,
) -> Tensor:
    """Normal values that are never more than two standard deviations from the mean."""
    draws = apply_single("TruncatedNormal", index_tensor(shape), dtype=dtype, **seed_attrs(seed))
    return shift_and_scale(draws, mean, stddev, name)


def uniform(
    shape: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = tf.float32,
    seed: Any = None,
    name: str | None = None,
) -> Tensor:
    """Values from `minval` up to, but without, `maxval`, which for floats is 1 by default."""
    if maxval is None and tf.as_dtype(dtype).is_integer:
        raise ValueError("Uniform integers need a maxval.")

    def draw(kind: str, *bounds: Any, **attrs: Any) -> Tensor:
        return apply_single(
            "Random" + kind, index_tensor(shape), *bounds, **attrs, **seed_attrs(seed)
        )

    return uniform_between(draw, minval, maxval, dtype, name)


def shuffle(value: Any, seed: Any = None, name: str | None = None) -> Tensor:
    """The slices along the first axis, in a random order."""
    return apply_single("RandomShuffle", value, name=name, **seed_attrs(seed))


def categorical(
    logits: Any, num_samples: Any, dtype: Any = None, seed: Any = None, name: str | None = None
) -> Tensor:
    """Draws classes for each row of unnormalised log-probabilities."""
    return apply_single(
        "Multinomial", logits, num_samples, output_dtype=dtype, name=name, **seed_attrs(seed)
    )


def gamma(
    shape: Any,
    alpha: Any,
    beta: Any = None,
    dtype: Any = tf.float32,
    seed: Any = None,
    name: str | None = None,
) -> Tensor:
    """Gamma-distributed values, with rate `beta`. The parameters' axes follow those of `shape`."""
    alpha, beta = (tf.convert_to_tensor(1 if p is None else p, dtype) for p in (alpha, beta))
    draws = apply_single(
        "RandomGamma", index_tensor(shape), alpha + tf.zeros_like(beta), **seed_attrs(seed)
    )
    return scale_gamma(draws, beta, name)


def poisson(
    shape: Any, lam: Any, dtype: Any = tf.float32, seed: Any = None, name: str | None = None
) -> Tensor:
    """Poisson-distributed counts. The axes of the rate `lam` follow those of `shape`."""
    return apply_single(
        "RandomPoissonV2", index_tensor(shape), lam, dtype=dtype, name=name, **seed_attrs(seed)
    )
