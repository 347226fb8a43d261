"""TensorFlow's protobuf messages, from the schema table in csrc/proto.

`decode` needs no protobuf package, and is what tfcore itself uses. `message_class` is for messages
that users hold. Those classes live in a pool of their own, so they cannot clash with TensorFlow's.
"""

from __future__ import annotations

import os
from functools import cache
from typing import Any

from tfcore import _core
from tfcore._locks import new_lock

FilePath = str | bytes | os.PathLike[str] | os.PathLike[bytes]

# Large, or seldom needed: `decode` leaves these as bytes where they are nested.
_OPAQUE = ("GraphDef", "OpList", "TensorProto", "FunctionSpec", "SavedConcreteFunction")

_pool_lock = new_lock()


def decode(name: str, data: bytes) -> Any:
    """A message as a plain object. Absent sub-messages and members of a oneof are None."""
    return _core.decode_message(name, data, _OPAQUE)


def read_file(name: str, path: FilePath) -> bytes:
    """The serialized message from a file in binary or text form."""
    return _core.read_message_file(os.fsencode(path), name)


@cache
def _pool() -> Any:
    from google.protobuf.descriptor_pool import DescriptorPool

    pool: Any = DescriptorPool()
    for file in _core.file_descriptors():
        pool.AddSerializedFile(file)
    return pool


@cache
def message_class(name: str) -> Any:
    """The protobuf class of a message in the package `tensorflow`, such as "GraphDef"."""
    from google.protobuf.message_factory import GetMessageClass

    with _pool_lock:
        return _with_nested_classes(
            GetMessageClass, _pool().FindMessageTypeByName(f"tensorflow.{name}")
        )


def _with_nested_classes(get_class: Any, descriptor: Any) -> Any:
    """Adds what generated code has: `AttrValue.ListValue`, and a name that pickle can find."""
    cls = get_class(descriptor)
    cls.__module__ = __name__
    cls.__qualname__ = descriptor.full_name.removeprefix("tensorflow.")
    for nested in descriptor.nested_types:
        setattr(cls, nested.name, _with_nested_classes(get_class, nested))
    return cls


def __getattr__(name: str) -> Any:
    if not name[:1].isupper():
        raise AttributeError(name)
    try:
        return message_class(name)
    except KeyError:
        raise AttributeError(name) from None
