"""Sharing tensors with other libraries through DLPack, without copies."""

from __future__ import annotations

from typing import Any

from tfcore import _core, errors
from tfcore._operand import Operand
from tfcore._tensor import EagerTensor, Tensor

__all__ = ["from_dlpack", "to_dlpack"]

_VERSION = (1, 0)


def to_dlpack(tf_tensor: Any) -> Any:
    """A capsule that shares the tensor's memory. Its consumer must not write to that memory."""
    tensor = tf_tensor._as_tensor() if isinstance(tf_tensor, Operand) else tf_tensor
    if not isinstance(tensor, EagerTensor):
        message = f"to_dlpack takes an eager tensor, not a {type(tensor).__name__}."
        raise errors.InvalidArgumentError(None, None, message)
    return _core.to_dlpack(tensor, False, False)


def from_dlpack(dlcapsule: Any) -> Tensor:
    """A tensor that shares the memory of a capsule, or of any array that has `__dlpack__`.

    It sees later writes to that memory. Data that is not dense and row-major is copied. A capsule
    can be consumed only once.
    """
    if hasattr(dlcapsule, "__dlpack__"):
        try:
            dlcapsule = dlcapsule.__dlpack__(max_version=_VERSION)
        except TypeError:  # The producer is older than that argument.
            dlcapsule = dlcapsule.__dlpack__()
    return _core.from_dlpack(dlcapsule)


def _export(
    tensor: EagerTensor,
    *,
    stream: Any = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> Any:
    """`Tensor.__dlpack__`, as the array API standard defines it."""
    if stream is not None:
        raise RuntimeError("A tensor is exported from host memory, so `stream` must be None.")
    if dl_device is not None and tuple(dl_device) != tensor.__dlpack_device__():
        raise BufferError(f"A tensor is exported from host memory, not to device {dl_device}.")
    is_versioned = max_version is not None and max_version[0] >= _VERSION[0]
    return _core.to_dlpack(tensor, is_versioned, bool(copy))
