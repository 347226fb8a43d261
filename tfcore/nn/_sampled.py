"""Losses that look at a sample of the classes only."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor


def compute_accidental_hits(
    true_classes: Any,
    sampled_candidates: Any,
    num_true: int,
    seed: Any = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """The rows and the candidates where a true class was sampled, and a weight
    that rules it out.
    """
    hits = tf.where(
        tf.equal(tf.cast(true_classes, tf.int64)[..., None], tf.cast(sampled_candidates, tf.int64))
    )
    return tf.cast(hits[:, 0], tf.int32), hits[:, 2], tf.fill(tf.shape(hits)[:1], tf.float32.min)


def _logits_and_targets(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    num_true: int,
    sampled_values: Any,
    remove_hits: bool,
    seed: Any,
) -> tuple[Tensor, Tensor]:
    """For each row, those of its true classes followed by those of the sampled ones."""
    labels, inputs = tf.reshape(tf.cast(labels, tf.int64), [-1, num_true]), to_tensor(inputs)
    if sampled_values is None:
        sampled_values = tf.random.log_uniform_candidate_sampler(
            labels, num_true, num_sampled, True, num_classes, seed
        )
    sampled, true_count, sampled_count = map(tf.stop_gradient, sampled_values)
    sampled = tf.cast(sampled, tf.int64)

    def offset(classes: Tensor, count: Tensor) -> Tensor:
        return tf.cast(tf.nn.embedding_lookup(biases, classes), inputs.dtype) - tf.math.log(
            tf.cast(count, inputs.dtype)
        )

    true_rows, sampled_rows = (
        tf.cast(tf.nn.embedding_lookup(weights, ids), inputs.dtype) for ids in (labels, sampled)
    )
    true = tf.reduce_sum(true_rows * inputs[:, None], -1) + offset(labels, true_count)
    others = tf.matmul(inputs, sampled_rows, transpose_b=True) + offset(sampled, sampled_count)
    if remove_hits:
        others = tf.where(
            tf.reduce_any(tf.equal(labels[..., None], sampled), 1), float(inputs.dtype.min), others
        )
    return tf.concat([true, others], 1), tf.concat(
        [tf.ones_like(true) / num_true, tf.zeros_like(others)], 1
    )


def nce_loss(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = False,
    name: str = "nce_loss",
) -> Tensor:
    """The noise-contrastive loss of each row. By default the noise follows Zipf's law."""
    logits, targets = _logits_and_targets(
        weights,
        biases,
        labels,
        inputs,
        num_sampled,
        num_classes,
        num_true,
        sampled_values,
        remove_accidental_hits,
        None,
    )
    return tf.reduce_sum(tf.nn.sigmoid_cross_entropy_with_logits(targets, logits), 1, name=name)


def sampled_softmax_loss(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = True,
    seed: Any = None,
    name: str = "sampled_softmax_loss",
) -> Tensor:
    """The softmax cross entropy of each row, over its true classes and the sampled ones."""
    logits, targets = _logits_and_targets(
        weights,
        biases,
        labels,
        inputs,
        num_sampled,
        num_classes,
        num_true,
        sampled_values,
        remove_accidental_hits,
        seed,
    )
    return tf.nn.softmax_cross_entropy_with_logits(targets, logits, name=name)
