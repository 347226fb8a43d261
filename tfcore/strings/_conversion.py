"""Between strings and numbers."""

from __future__ import annotations

from typing import Any

import tfcore as tf
from tfcore._apply import apply_single
from tfcore._tensor import Tensor


def as_string(
    input: Any,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Tensor:
    """Writes each element as text."""
    return apply_single(
        "AsString",
        input,
        precision=precision,
        scientific=scientific,
        shortest=shortest,
        width=width,
        fill=fill,
        name=name,
    )


def to_number(input: Any, out_type: Any = tf.float32, name: str | None = None) -> Tensor:
    """Reads each string as a number."""
    return apply_single("StringToNumber", input, out_type=out_type, name=name)


def format(
    template: str, inputs: Any, placeholder: str = "{}", summarize: int = 3, name: str | None = None
) -> Tensor:
    """Puts a tensor in place of each placeholder, with `summarize` elements from each
    end of an axis.
    """
    values = [inputs] if tf.is_tensor(inputs) else list(inputs)
    if template.count(placeholder) != len(values):
        raise ValueError(
            f"The template has {template.count(placeholder)} placeholders for "
            f"{len(values)} tensors."
        )
    return apply_single(
        "StringFormat",
        values,
        template=template,
        placeholder=placeholder,
        summarize=summarize,
        name=name,
    )


def to_hash_bucket(input: Any, num_buckets: int, name: str | None = None) -> Tensor:
    """Hashes each string to a bucket. New code should use `to_hash_bucket_fast`."""
    return apply_single("StringToHashBucket", input, num_buckets=num_buckets, name=name)


def to_hash_bucket_fast(input: Any, num_buckets: int, name: str | None = None) -> Tensor:
    """Hashes each string to a bucket, with FarmHash."""
    return apply_single("StringToHashBucketFast", input, num_buckets=num_buckets, name=name)


def to_hash_bucket_strong(
    input: Any, num_buckets: int, key: Any, name: str | None = None
) -> Tensor:
    """Hashes each string to a bucket, with SipHash and a key of two integers."""
    return apply_single(
        "StringToHashBucketStrong", input, num_buckets=num_buckets, key=key, name=name
    )
