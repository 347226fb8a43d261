"""`tf.print`."""

from __future__ import annotations

import pprint
import sys
from typing import Any

from tfcore import _context, _dtypes, _nest
from tfcore._apply import apply_op, apply_single
from tfcore._convert import to_tensor
from tfcore._operand import Operand
from tfcore._tensor import Tensor

# Marks where a tensor goes. Being for private use, it is not in anyone's text.
_SLOT = "\U000f7f7f"


class _Slot:
    def __repr__(self) -> str:
        return _SLOT


def _stream_name(stream: Any) -> str:
    if stream is None or stream in (sys.stderr, sys.__stderr__):
        return "stderr"
    if stream in (sys.stdout, sys.__stdout__):
        return "stdout"
    if isinstance(stream, str) and stream.startswith("file://"):
        return stream
    raise ValueError(
        f"output_stream must be sys.stdout, sys.stderr or 'file://' and a path, not {stream!r}."
    )


def _template(value: Any, tensors: list[Tensor]) -> str:
    if isinstance(value, str):
        return value
    leaves = _nest.flatten(value)
    tensors += [to_tensor(leaf) for leaf in leaves if isinstance(leaf, Operand)]
    slots = [_Slot() if isinstance(leaf, Operand) else leaf for leaf in leaves]
    return pprint.pformat(_nest.pack_sequence_as(value, slots))


def print(
    *inputs: Any,
    output_stream: Any = None,
    summarize: int = 3,
    sep: str = " ",
    end: str = "\n",
    name: str | None = None,
) -> Any:
    """Prints tensors and Python values, on each run if it is in a graph.

    `output_stream` is `sys.stderr` by default, `sys.stdout`, or "file://" and a path. Each axis
    shows its first and last `summarize` elements, or all of them for -1.
    """
    stream = _stream_name(output_stream)
    tensors: list[Tensor] = []
    template = sep.join([_template(value, tensors) for value in inputs])
    text: Any = template
    if template == _SLOT and tensors[0].dtype is _dtypes.string and tensors[0].shape.rank == 0:
        text = tensors[0]
    elif tensors:
        text = apply_single(
            "StringFormat", tensors, template=template, placeholder=_SLOT, summarize=summarize
        )
    if _context.executing_eagerly() and stream in ("stdout", "stderr"):
        target = getattr(sys, stream)
        target.write(to_tensor(text).numpy().decode(errors="replace") + end)
        target.flush()
        return None
    return apply_op("PrintV2", text, output_stream=stream, end=end, name=name)
