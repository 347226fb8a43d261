"""Tensors from strings, and the reverse."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfcore._apply import apply_op, apply_single
from tfcore._tensor import Tensor


def decode_raw(
    input_bytes: Any,
    out_type: Any,
    little_endian: bool = True,
    fixed_length: Any = None,
    name: str | None = None,
) -> Tensor:
    """Each string's bytes as a vector of numbers. `fixed_length` pads or cuts the strings first."""
    attrs = {"out_type": out_type, "little_endian": little_endian, "name": name}
    if fixed_length is None:
        return apply_single("DecodeRaw", input_bytes, **attrs)
    return apply_single("DecodePaddedRaw", input_bytes, fixed_length, **attrs)


def decode_csv(
    records: Any,
    record_defaults: Sequence[Any],
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    select_cols: Sequence[int] | None = None,
    name: str | None = None,
) -> list[Tensor]:
    """A tensor for each column. A default gives its dtype, and an empty one makes it required."""
    if select_cols is not None:
        if list(select_cols) != sorted(set(select_cols)) or min(select_cols, default=0) < 0:
            raise ValueError("select_cols must be strictly increasing, and not negative.")
        if len(select_cols) != len(record_defaults):
            raise ValueError("select_cols and record_defaults must have the same length.")
    columns: list[Tensor] = apply_op(
        "DecodeCSV",
        records,
        list(record_defaults),
        field_delim=field_delim,
        use_quote_delim=use_quote_delim,
        na_value=na_value,
        select_cols=select_cols,
        name=name,
    )
    return columns


def decode_compressed(bytes: Any, compression_type: str = "", name: str | None = None) -> Tensor:
    """Decompresses each string, as "ZLIB" or "GZIP"."""
    return apply_single("DecodeCompressed", bytes, compression_type=compression_type, name=name)


def decode_base64(input: Any, name: str | None = None) -> Tensor:
    """Decodes the URL-safe form of base64."""
    return apply_single("DecodeBase64", input, name=name)


def encode_base64(input: Any, pad: bool = False, name: str | None = None) -> Tensor:
    """Encodes in the URL-safe form of base64."""
    return apply_single("EncodeBase64", input, pad=pad, name=name)


def serialize_tensor(tensor: Any, name: str | None = None) -> Tensor:
    """The tensor as one string: a serialized `TensorProto`."""
    return apply_single("SerializeTensor", tensor, name=name)


def parse_tensor(serialized: Any, out_type: Any, name: str | None = None) -> Tensor:
    """The reverse of `serialize_tensor`."""
    return apply_single("ParseTensor", serialized, out_type=out_type, name=name)
