"""Connectionist temporal classification (Graves et al., 2006)."""

from __future__ import annotations

import math
from typing import Any

import tfcore as tf
from tfcore._apply import apply_op
from tfcore._arrays.support import (
    dims_of,
)
from tfcore._convert import to_tensor
from tfcore._structure import SparseTensor
from tfcore._tensor import Tensor


def ctc_loss(
    labels: Any,
    logits: Any,
    label_length: Any,
    logit_length: Any,
    logits_time_major: bool = True,
    unique: Any = None,
    blank_index: int | None = None,
    name: str | None = None,
) -> Tensor:
    """The negative log-probability of each padded row of labels. The blank is class 0 by default.

    It is infinite where there are too few frames for the labels.
    """
    scores = tf.nn.log_softmax(logits if logits_time_major else tf.transpose(logits, [1, 0, 2]))
    frames, batch, classes = dims_of(scores)
    labels, lengths = tf.cast(labels, tf.int32), tf.cast(label_length, tf.int32)[:, None]
    blank = (blank_index or 0) % classes
    labels = tf.where(tf.range(tf.shape(labels)[1]) < lengths, labels, blank)
    # A path goes through the labels in order, with a blank before, between and after them.
    states = tf.reshape(tf.stack([tf.zeros_like(labels) + blank, labels], 2), [batch, -1])
    states = tf.pad(states, [[0, 0], [0, 1]], constant_values=blank)
    places = tf.range(tf.shape(states)[1])
    emitted = tf.transpose(
        tf.gather(tf.transpose(scores, [1, 0, 2]), states, axis=2, batch_dims=1), [1, 0, 2]
    )
    # Finite, so that gradients are too.
    never = tf.constant(float(scores.dtype.min) / 8, scores.dtype)

    def shifted(values: Tensor, count: int, filler: Any) -> Tensor:
        return tf.pad(values, [[0, 0], [count, 0]], constant_values=filler)[:, :-count]

    may_skip = tf.not_equal(states, shifted(states, 2, blank))
    is_running = tf.range(frames)[:, None, None] < tf.cast(logit_length, tf.int32)[:, None]

    def advance(before: Tensor, frame: tuple[Tensor, Tensor]) -> Tensor:
        ways = [
            before,
            shifted(before, 1, never),
            tf.where(may_skip, shifted(before, 2, never), never),
        ]
        after = tf.maximum(tf.reduce_logsumexp(tf.stack(ways), 0) + frame[0], never)
        return tf.ensure_shape(tf.where(frame[1], after, before), before.shape)

    start = tf.where(tf.equal(places, 0), tf.zeros_like(states, scores.dtype), never)
    last = tf.foldl(advance, (emitted, is_running), start)
    is_end = tf.equal(places, 2 * lengths) | tf.equal(places, 2 * lengths - 1)
    total = tf.reduce_logsumexp(tf.where(is_end, last, never), 1)
    return tf.where(total > never / 2, -total, math.inf, name)


def ctc_greedy_decoder(
    inputs: Any, sequence_length: Any, merge_repeated: bool = True, blank_index: int | None = None
) -> tuple[list[SparseTensor], Tensor]:
    """The likeliest class of each frame without blanks, as the parts of a sparse
    tensor, and the cost.
    """
    *parts, cost = apply_op(
        "CTCGreedyDecoder",
        inputs,
        sequence_length,
        merge_repeated=merge_repeated,
        blank_index=blank_index,
    )
    return [SparseTensor(*parts)], cost


def ctc_beam_search_decoder(
    inputs: Any, sequence_length: Any, beam_width: int = 100, top_paths: int = 1
) -> tuple[list[SparseTensor], Tensor]:
    """The likeliest labellings, as the parts of sparse tensors, and their log-probabilities."""
    *parts, scores = apply_op(
        "CTCBeamSearchDecoder",
        inputs,
        sequence_length,
        beam_width=beam_width,
        top_paths=top_paths,
        merge_repeated=False,
    )
    return [SparseTensor(*path) for path in zip(*parts, strict=True)], scores


def collapse_repeated(
    labels: Any, seq_length: Any, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Merges each run of equal labels into one, and gives the new lengths too."""
    labels, lengths = to_tensor(labels), to_tensor(seq_length)
    is_new = tf.concat(
        [tf.ones_like(labels[:, :1], tf.bool), tf.not_equal(labels[:, 1:], labels[:, :-1])], 1
    )
    is_kept = is_new & tf.sequence_mask(lengths, tf.shape(labels)[1])
    counts = tf.math.count_nonzero(is_kept, 1)
    slots = tf.sequence_mask(counts)
    return tf.scatter_nd(tf.where(slots), labels[is_kept], tf.shape(slots, tf.int64)), tf.cast(
        counts, lengths.dtype
    )
