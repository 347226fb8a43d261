"""Drawing a few of many classes, for sampled losses and negative sampling.

Each sampler gives `sampled_candidates`, and how often each true class and each sampled one is
expected to be among them. The distributions are TensorFlow's, but a seed gives other samples.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import tfcore as tf
from tfcore._arrays.support import (
    invalid_argument,
)
from tfcore._tensor import Tensor


class Candidates(NamedTuple):
    sampled_candidates: Tensor
    true_expected_count: Tensor
    sampled_expected_count: Tensor


def _draw(
    true_classes: Any,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    probability: Callable[[Tensor], Tensor],
    quantile: Callable[[Tensor], Tensor],
    seed: int | None,
) -> Candidates:
    true_classes = tf.ensure_shape(tf.cast(true_classes, tf.int64), [None, num_true])
    if unique and num_sampled > range_max:
        raise invalid_argument(f"Cannot draw {num_sampled} distinct classes from {range_max}.")
    if unique:
        # Each class first turns up after an exponential wait, and the earliest ones are taken.
        waits = -tf.math.log1p(-tf.random.uniform([range_max], dtype=tf.float64, seed=seed))
        times, order = tf.math.top_k(
            -waits / probability(tf.range(range_max, dtype=tf.int64)), num_sampled
        )
        sampled = tf.cast(order, tf.int64)
    else:
        places = quantile(tf.random.uniform([num_sampled], dtype=tf.float64, seed=seed))
        sampled = tf.minimum(tf.cast(places, tf.int64), range_max - 1)

    def expected(classes: Tensor) -> Tensor:
        share = probability(classes)
        return tf.cast(
            -tf.math.expm1(share * times[-1]) if unique else share * num_sampled, tf.float32
        )

    return Candidates(sampled, expected(true_classes), expected(sampled))


def uniform_candidate_sampler(
    true_classes: Any,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: Any = None,
    name: str | None = None,
) -> Candidates:
    """Draws from the classes below `range_max`, all equally likely."""

    def probability(classes: Tensor) -> Tensor:
        return tf.ones_like(classes, tf.float64) / range_max

    return _draw(
        true_classes,
        num_true,
        num_sampled,
        unique,
        range_max,
        probability,
        lambda u: u * range_max,
        seed,
    )


def log_uniform_candidate_sampler(
    true_classes: Any,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: Any = None,
    name: str | None = None,
) -> Candidates:
    """Draws by Zipf's law, for classes that are numbered from the commonest down."""
    total = math.log(range_max + 1)

    def probability(classes: Tensor) -> Tensor:
        return tf.math.log1p(1 / (tf.cast(classes, tf.float64) + 1)) / total

    return _draw(
        true_classes,
        num_true,
        num_sampled,
        unique,
        range_max,
        probability,
        lambda u: tf.math.expm1(u * total),
        seed,
    )


def fixed_unigram_candidate_sampler(
    true_classes: Any,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    vocab_file: str = "",
    distortion: Any = 1.0,
    num_reserved_ids: int = 0,
    num_shards: int = 1,
    shard: int = 0,
    unigrams: Any = (),
    seed: Any = None,
    name: str | None = None,
) -> Candidates:
    """Draws in proportion to counts, raised to the power `distortion`.

    They are `unigrams`, or the last field of each line of the comma-separated `vocab_file`.
    """
    if vocab_file:
        with tf.io.gfile.GFile(vocab_file) as lines:
            unigrams = [float(line.rpartition(",")[2]) for line in lines if line.strip()]
    weights = np.concatenate(
        [np.zeros(num_reserved_ids), np.asarray(unigrams, float) ** distortion]
    )[shard::num_shards]
    if len(weights) != range_max:
        raise invalid_argument(f"range_max is {range_max}, but there are {len(weights)} weights.")
    shares = weights / weights.sum()
    return _draw(
        true_classes,
        num_true,
        num_sampled,
        unique,
        range_max,
        lambda classes: tf.gather(shares, classes),
        lambda u: tf.searchsorted(np.cumsum(shares), u, "right"),
        seed,
    )


def all_candidate_sampler(
    true_classes: Any,
    num_true: int,
    num_sampled: int,
    unique: bool,
    seed: Any = None,
    name: str | None = None,
) -> Candidates:
    """Takes each of the `num_sampled` classes once."""
    return Candidates(
        tf.range(num_sampled, dtype=tf.int64),
        tf.ones_like(true_classes, tf.float32),
        tf.ones([num_sampled]),
    )
