"""Losses."""

from __future__ import annotations

import math
from typing import Any

import tfcore as tf
from tfcore import _distribution
from tfcore._apply import apply_op, apply_single
from tfcore._arrays.support import (
    dims_of,
    known_rank,
)
from tfcore._convert import to_matching_tensors, to_tensor
from tfcore._tensor import Tensor


def l2_loss(t: Any, name: str | None = None) -> Tensor:
    """Half of the sum of squares."""
    return apply_single("L2Loss", t, name=name)


def _same_shape(labels: Any, logits: Any) -> tuple[Tensor, Tensor]:
    if labels is None or logits is None:
        raise ValueError("Both labels and logits must be given.")
    logits, labels = to_matching_tensors([logits, labels])
    if not labels.shape.is_compatible_with(logits.shape):
        raise ValueError(
            f"The labels have shape {labels.shape}, but the logits have {logits.shape}."
        )
    return labels, logits


def sigmoid_cross_entropy_with_logits(
    labels: Any = None, logits: Any = None, name: str | None = None
) -> Tensor:
    """The cross entropy of each element's probability `labels` and `sigmoid(logits)`."""
    labels, logits = _same_shape(labels, logits)
    # Both terms take the same branch at zero, which keeps the gradient right there.
    is_positive = logits >= 0
    softplus_rest = tf.math.log1p(tf.exp(tf.where(is_positive, -logits, logits)))
    return tf.add(tf.where(is_positive, logits, 0) - logits * labels, softplus_rest, name)


def weighted_cross_entropy_with_logits(
    labels: Any, logits: Any, pos_weight: Any, name: str | None = None
) -> Tensor:
    """`sigmoid_cross_entropy_with_logits` with a weight on the positive class's term."""
    labels, logits = _same_shape(labels, logits)
    weight = 1 + (to_tensor(pos_weight, labels.dtype) - 1) * labels
    return tf.add((1 - labels) * logits, weight * tf.math.softplus(-logits), name)


def _rows(tensor: Tensor) -> Tensor:
    if tensor.ndim == 2:
        return tensor
    return tf.reshape(tensor, [-1, tensor.shape[-1] or tf.shape(tensor)[-1]])


def _per_row(losses: Tensor, logits: Tensor, name: str | None) -> Tensor:
    if logits.ndim == 2:
        return losses
    return tf.reshape(
        losses, tf.shape(logits)[:-1] if logits.ndim is None else dims_of(logits)[:-1], name
    )


def _precise(logits: Tensor) -> Tensor:
    return tf.cast(logits, tf.float32) if logits.dtype in (tf.float16, tf.bfloat16) else logits


def softmax_cross_entropy_with_logits(
    labels: Any, logits: Any, axis: Any = -1, name: str | None = None
) -> Tensor:
    """The cross entropy of the distributions `labels` and `softmax(logits)` along an axis."""
    given = to_tensor(logits)
    logits = _precise(given)
    labels = tf.cast(to_tensor(labels, hint=logits.dtype), logits.dtype)
    if axis not in (None, -1):
        order = list(range(known_rank(logits)))
        order.append(order.pop(axis))
        logits, labels = tf.transpose(logits, order), tf.transpose(labels, order)
    losses, _ = apply_op("SoftmaxCrossEntropyWithLogits", _rows(logits), _rows(labels), name=name)
    return tf.cast(_per_row(losses, logits, name), given.dtype)


def sparse_softmax_cross_entropy_with_logits(
    labels: Any, logits: Any, name: str | None = None
) -> Tensor:
    """`softmax_cross_entropy_with_logits` along the last axis, for labels that are
    class numbers.
    """
    given, labels = to_tensor(logits), to_tensor(labels)
    if given.ndim == 0 or not given.shape[:-1].is_compatible_with(labels.shape):
        raise ValueError(
            f"The labels' shape {labels.shape} must be the logits' {given.shape} "
            f"without its last axis."
        )
    flat = labels if labels.ndim == 1 else tf.reshape(labels, [-1])
    losses, _ = apply_op(
        "SparseSoftmaxCrossEntropyWithLogits", _rows(_precise(given)), flat, name=name
    )
    return tf.cast(_per_row(losses, given, name), given.dtype)


def log_poisson_loss(
    targets: Any, log_input: Any, compute_full_loss: bool = False, name: str | None = None
) -> Tensor:
    """The negative log-likelihood of counts. The full one adds Stirling's `log(targets!)`."""
    counts, log_rate = _same_shape(targets, log_input)
    loss = tf.subtract(tf.exp(log_rate), log_rate * counts, name)
    if not compute_full_loss:
        return loss
    is_small = (counts >= 0) & (counts <= 1)
    n = tf.where(is_small, 1, counts)
    return loss + tf.where(is_small, 0, n * tf.math.log(n) - n + 0.5 * tf.math.log(2 * math.pi * n))


def _replica(caller: str) -> Any:
    """None outside any strategy."""
    replica = _distribution.current_replica()
    if replica is None and _distribution.current_strategy() is not None:
        raise RuntimeError(f"In a strategy's scope, {caller} belongs inside strategy.run.")
    return replica


def compute_average_loss(
    per_example_loss: Any, sample_weight: Any = None, global_batch_size: Any = None
) -> Tensor:
    """The weighted sum of this replica's losses, over the size of the global batch.

    By default that is the sum of the first dimensions of all replicas' losses.
    """
    replica = _replica("compute_average_loss")
    losses = to_tensor(per_example_loss)
    if sample_weight is not None:
        weights = tf.cast(sample_weight, losses.dtype)
        extra = known_rank(weights) - known_rank(losses)
        if weights.ndim and abs(extra) == 1:
            weights = tf.squeeze(weights, -1) if extra > 0 else weights[..., None]
        losses = losses * weights
    size = tf.shape(losses)[0] if global_batch_size is None else global_batch_size
    if global_batch_size is None and replica is not None:
        size = replica.strategy._collectives.count(size)
    return tf.math.divide_no_nan(tf.reduce_sum(losses), tf.cast(size, losses.dtype))


def scale_regularization_loss(regularization_loss: Any) -> Tensor:
    """The sum of the losses, over the number of replicas."""
    replica, total = _replica("scale_regularization_loss"), tf.reduce_sum(regularization_loss)
    return total if replica is None else total / replica.num_replicas_in_sync
