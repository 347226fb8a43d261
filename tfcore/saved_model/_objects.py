"""What a loaded model is made of, functions and variables aside."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from tfcore import _context, _core
from tfcore._convert import to_tensor
from tfcore._locks import new_lock
from tfcore._protos import FilePath
from tfcore._tensor import EagerTensor
from tfcore._trackable import Trackable, assets
from tfcore._variable import Variable


class LoadedObject(Trackable):
    """Stands for an object whose class is not saved. It has that object's saved attributes."""

    def __repr__(self) -> str:
        names = ", ".join(name for name in vars(self) if not name.startswith("_"))
        return f"<loaded object with: {names}>"


class CallableObject(LoadedObject):
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return vars(self)["__call__"](*args, **kwargs)


class Resource(LoadedObject):
    """State other than a variable, such as a table. The model's own functions use it."""

    def __init__(self) -> None:
        self.__lock = new_lock()
        self.__handle: EagerTensor | None = None

    @property
    def resource_handle(self) -> EagerTensor:
        """Made on first use: some resources exist only for the sake of their `_initialize`."""
        with self.__lock, _context.eager_mode():
            if self.__handle is None:
                self.__handle = vars(self)["_create_resource"]()
            return self.__handle


class MutableTable(Resource):
    """A table whose contents are in checkpoints, by way of two functions that were saved."""

    def _set_functions(self, save: Any, restore: Any) -> None:
        # In a closure, so that they are not taken for children.
        self.__functions: Callable[[], tuple[Any, Any]] = lambda: (save, restore)

    def export(self) -> tuple[Any, ...]:
        return tuple(part["tensor"] for part in self.__functions()[0]._call_flat([to_tensor("")]))

    def _import(self, keys: Any, values: Any) -> None:
        self.__functions()[1]._call_flat([keys, values])


class Asset(Trackable):
    """A file that belongs to a model."""

    def __init__(self, path: FilePath | EagerTensor) -> None:
        name = os.fsencode(path.numpy() if isinstance(path, EagerTensor) else path)
        if b"://" not in name and not os.path.isabs(name):
            # The working directory may change before the file is read.
            name = os.path.join(os.getcwdb(), name)
        self._path = _core.tensor_from_strings([name], ())
        assets[id(self._path)] = self

    @property
    def asset_path(self) -> EagerTensor:
        """The path, as a scalar string tensor."""
        return self._path


class SignatureMap(Mapping[str, Any]):
    """A model's signatures by key."""

    def __init__(self, signatures: dict[str, Any]) -> None:
        self._signatures = signatures

    def __getitem__(self, key: str) -> Any:
        if key not in self._signatures:
            raise KeyError(f"The model has no signature {key!r}. It has: {list(self._signatures)}.")
        return self._signatures[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._signatures)

    def __len__(self) -> int:
        return len(self._signatures)

    def __repr__(self) -> str:
        return f"SignatureMap({self._signatures!r})"


def captured_tensor(captured: Any) -> EagerTensor:
    """What a function gets for an object that it captured."""
    if isinstance(captured, Variable):
        captured = captured.handle
    elif isinstance(captured, Resource):
        captured = captured.resource_handle
    elif isinstance(captured, Asset):
        captured = captured.asset_path
    if not isinstance(captured, EagerTensor):
        raise ValueError(f"a function captures {captured!r}, which has no tensor")
    return captured
