"""Looking up embeddings."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore._arrays.support import (
    index_tensor,
)
from tfcore._tensor import Tensor


def embedding_lookup(
    params: Any, ids: Any, max_norm: Any = None, name: str | None = None
) -> Tensor:
    """The rows of `params` at `ids`, each scaled down to a norm of at most `max_norm`.

    `params` may be a list of shards, which hold consecutive ranges of the rows.
    """
    if isinstance(params, list | tuple):
        if not params:
            raise ValueError("params must have at least one shard.")
        params = params[0] if len(params) == 1 else tf.concat(params, 0)
    ids = index_tensor(ids)
    rows = tf.gather(params, ids, name=name)
    if max_norm is None:
        return rows
    return tf.clip_by_norm(rows, max_norm, tf.range(tf.rank(ids), tf.rank(rows)))
