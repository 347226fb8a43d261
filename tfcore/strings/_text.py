"""Editing, joining and splitting. tfcore has no ragged tensors, so only scalars can be split."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

import tfcore as tf
from tfcore._apply import apply_op, apply_single
from tfcore._arrays.support import (
    all_axes,
    dims_of,
    index_tensor,
)
from tfcore._convert import to_tensor
from tfcore._tensor import Tensor


def length(input: Any, unit: str = "BYTE", name: str | None = None) -> Tensor:
    """The length in bytes, or with unit "UTF8_CHAR" in characters."""
    return apply_single("StringLength", input, unit=unit, name=name)


def lower(input: Any, encoding: str = "", name: str | None = None) -> Tensor:
    """Turns ASCII to lower case, or with encoding "utf-8" all letters."""
    return apply_single("StringLower", input, encoding=encoding, name=name)


def upper(input: Any, encoding: str = "", name: str | None = None) -> Tensor:
    """Turns ASCII to upper case, or with encoding "utf-8" all letters."""
    return apply_single("StringUpper", input, encoding=encoding, name=name)


def strip(input: Any, name: str | None = None) -> Tensor:
    """Removes white space from both ends."""
    return apply_single("StringStrip", input, name=name)


def substr(input: Any, pos: Any, len: Any, unit: str = "BYTE", name: str | None = None) -> Tensor:
    """Takes `len` units from `pos` on. A negative `pos` counts from the end."""
    return apply_single("Substr", input, pos, len, unit=unit, name=name)


def join(inputs: Any, separator: str = "", name: str | None = None) -> Tensor:
    """Joins the corresponding elements of a list of tensors."""
    return apply_single("StringJoin", list(inputs), separator=separator, name=name)


def reduce_join(
    inputs: Any,
    axis: Any = None,
    keepdims: bool = False,
    separator: str = "",
    name: str | None = None,
) -> Tensor:
    """Joins strings along axes, or all of them."""
    tensor = to_tensor(inputs, tf.string)
    axes = all_axes(tensor)[::-1] if axis is None else index_tensor(axis)
    return apply_single(
        "ReduceJoin", tensor, axes, keep_dims=bool(keepdims), separator=separator, name=name
    )


def unsorted_segment_join(
    inputs: Any, segment_ids: Any, num_segments: Any, separator: str = "", name: str | None = None
) -> Tensor:
    """Joins the slices that have each id."""
    return apply_single(
        "UnsortedSegmentJoin", inputs, segment_ids, num_segments, separator=separator, name=name
    )


def regex_full_match(input: Any, pattern: Any, name: str | None = None) -> Tensor:
    """Whether the whole of each string matches an RE2 pattern."""
    if isinstance(pattern, str | bytes):
        return apply_single("StaticRegexFullMatch", input, pattern=pattern, name=name)
    return apply_single("RegexFullMatch", input, pattern, name=name)


def regex_replace(
    input: Any, pattern: Any, rewrite: Any, replace_global: bool = True, name: str | None = None
) -> Tensor:
    """Replaces the matches of an RE2 pattern, or only the first."""
    if isinstance(pattern, str | bytes) and isinstance(rewrite, str | bytes):
        return apply_single(
            "StaticRegexReplace",
            input,
            pattern=pattern,
            rewrite=rewrite,
            replace_global=replace_global,
            name=name,
        )
    return apply_single(
        "RegexReplace", input, pattern, rewrite, replace_global=replace_global, name=name
    )


def _one_string(input: Any, function: str) -> Tensor:
    """A scalar as a vector of one element."""
    tensor = to_tensor(input, tf.string)
    if tensor.ndim:
        raise NotImplementedError(
            f"tf.strings.{function} of shape {tensor.shape} gives a ragged tensor, which tfcore "
            f"lacks. Pass one string at a time."
        )
    return tf.reshape(tensor, [1])


def split(input: Any, sep: Any = None, maxsplit: int = -1, name: str | None = None) -> Tensor:
    """The parts of one string between separators, by default runs of white space."""
    parts: Tensor = apply_op(
        "StringSplitV2",
        _one_string(input, "split"),
        "" if sep is None else sep,
        maxsplit=maxsplit,
        name=name,
    )[1]
    return parts


def bytes_split(input: Any, name: str | None = None) -> Tensor:
    """The bytes of one string, each as a string."""
    parts: Tensor = apply_op(
        "StringSplit", _one_string(input, "bytes_split"), "", skip_empty=False, name=name
    )[1]
    return parts


def ngrams(
    data: Any,
    ngram_width: Any,
    separator: str = " ",
    pad_values: Any = None,
    padding_width: Any = None,
    preserve_short_sequences: bool = False,
    name: str | None = None,
) -> Tensor:
    """Joins each run of `ngram_width` strings along the last axis.

    There may be a list of widths.
    """
    widths = np.ravel(ngram_width).tolist()
    if min(widths) < 1 or (padding_width is not None and padding_width < 1):
        raise ValueError("ngram_width and padding_width must be positive.")
    if padding_width is not None and pad_values is None:
        raise ValueError("padding_width needs pad_values.")
    left, right = pad_values if isinstance(pad_values, list | tuple) else (pad_values or "",) * 2
    tokens = to_tensor(data, tf.string)
    *outer, count = dims_of(tokens)
    row_splits = tf.range(math.prod(outer) + 1) * count
    grams, _ = apply_op(
        "StringNGrams",
        tf.reshape(tokens, [-1]),
        row_splits,
        separator=separator,
        ngram_widths=widths,
        left_pad=left,
        right_pad=right,
        pad_width=0 if pad_values is None else padding_width or -1,
        preserve_short_sequences=preserve_short_sequences,
    )
    return tf.reshape(grams, [*outer, tf.size(grams) // tf.maximum(math.prod(outer), 1)], name)


def unicode_decode_with_offsets(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The code points of one string, and the byte at which each starts."""
    _, points, offsets = apply_op(
        "UnicodeDecodeWithOffsets",
        _one_string(input, "unicode_decode"),
        input_encoding=input_encoding,
        errors=errors,
        replacement_char=replacement_char,
        replace_control_characters=replace_control_characters,
        name=name,
    )
    return points, offsets


def unicode_decode(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Tensor:
    """The code points of one string."""
    return unicode_decode_with_offsets(
        input, input_encoding, errors, replacement_char, replace_control_characters, name
    )[0]


def unicode_encode(
    input: Any,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> Tensor:
    """Makes a string of the code points along the last axis."""
    points = to_tensor(input, tf.int32)
    if points.ndim == 0:
        raise ValueError("unicode_encode needs a tensor of rank 1 or more.")
    *outer, count = dims_of(points)
    row_splits = tf.range(math.prod(outer) + 1) * count
    flat = apply_single(
        "UnicodeEncode",
        tf.reshape(points, [-1]),
        row_splits,
        output_encoding=output_encoding,
        errors=errors,
        replacement_char=replacement_char,
    )
    return tf.reshape(flat, outer, name)


def unicode_split_with_offsets(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The characters of one string, and the byte at which each starts."""
    points, offsets = unicode_decode_with_offsets(input, input_encoding, errors, replacement_char)
    return unicode_encode(points[:, None], input_encoding, errors, replacement_char, name), offsets


def unicode_split(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> Tensor:
    """The characters of one string."""
    return unicode_split_with_offsets(input, input_encoding, errors, replacement_char, name)[0]


def unicode_transcode(
    input: Any,
    input_encoding: str,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Tensor:
    """Converts text from one encoding to another."""
    return apply_single(
        "UnicodeTranscode",
        input,
        input_encoding=input_encoding,
        output_encoding=output_encoding,
        errors=errors,
        replacement_char=replacement_char,
        replace_control_characters=replace_control_characters,
        name=name,
    )
