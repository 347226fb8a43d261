"""`tf.Module`."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from tfcore import _context, _nest
from tfcore._name_scope import name_scope
from tfcore._objects.graph import identity_of
from tfcore._trackable import Trackable
from tfcore._variable import Variable


def _leaves(value: Any, path: tuple[Any, ...], open_ids: set[int]) -> Iterator[tuple[Any, Any]]:
    if not _nest.is_nested(value) or isinstance(value, Trackable | range):
        yield path, value
    elif id(value) not in open_ids:
        try:
            pairs = _nest._keyed_children(value)
        except TypeError:  # keys that cannot be sorted
            pairs = list(value.items()) if isinstance(value, Mapping) else []
        for key, child in pairs:
            yield from _leaves(child, (*path, key), open_ids | {id(value)})


class Module(Trackable):
    """A named holder of variables, functions and other modules, which it finds in its attributes.

    It is what checkpoints and SavedModels save.
    """

    def __init__(self, name: str | None = None) -> None:
        if name is None:
            name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", type(self).__name__)
            name = name.lower()
        elif not re.fullmatch(r"[a-zA-Z_][a-zA-Z0-9_]*", name):
            raise ValueError(f"{name!r} is not a valid module name: it must be an identifier.")
        self._name = name
        with name_scope(name.lstrip("_") or "module") as scope:
            self._scope_name = scope

    @property
    def name(self) -> str:
        return self._name

    @property
    def name_scope(self) -> name_scope:
        """The scope of the module's name, within those of the modules that made it."""
        return name_scope(self._scope_name)

    @property
    def variables(self) -> tuple[Variable, ...]:
        """Its own, by attribute name, and then those of each submodule."""
        return tuple(self._flatten(predicate=lambda item: isinstance(item, Variable)))

    @property
    def trainable_variables(self) -> tuple[Variable, ...]:
        return tuple(variable for variable in self.variables if variable.trainable)

    @property
    def non_trainable_variables(self) -> tuple[Variable, ...]:
        return tuple(variable for variable in self.variables if not variable.trainable)

    @property
    def submodules(self) -> tuple[Module, ...]:
        """All modules that its attributes lead to."""
        return tuple(self._flatten(predicate=lambda item: isinstance(item, Module)))

    def _flatten(
        self,
        recursive: bool = True,
        predicate: Callable[[Any], bool] | None = None,
        attribute_traversal_key: Callable[[str], Any] | None = None,
        with_path: bool = False,
        expand_composites: bool = False,
    ) -> Iterator[Any]:
        """The leaves of the attributes that `predicate` accepts: each once, or with every path."""
        seen = {id(self)}

        def visit(module: Module, prefix: tuple[Any, ...], outer: set[int]) -> Iterator[Any]:
            state, inner = vars(module), []
            for key in sorted(state, key=attribute_traversal_key):
                for path, leaf in _leaves(state[key], (*prefix, key), set()):
                    if not with_path and identity_of(leaf) in seen:
                        continue
                    seen.add(identity_of(leaf))
                    if predicate is None or predicate(leaf):
                        yield (path, leaf) if with_path else leaf
                    if recursive and isinstance(leaf, Module) and id(leaf) not in outer:
                        inner.append((leaf, path))
            for submodule, path in inner:
                yield from visit(submodule, path, outer | {id(submodule)})

        return visit(self, (), {id(self)})

    @classmethod
    def with_name_scope(cls, method: Callable[..., Any]) -> Callable[..., Any]:
        """A decorator that runs a method in the module's name scope."""

        @functools.wraps(method)
        def scoped(self: Module, /, *args: Any, **kwargs: Any) -> Any:
            function = method
            if _context.inside_function():
                from tfcore._control_flow.blocks import user_code

                function = user_code(method, "The method")
            with self.name_scope:
                return function(self, *args, **kwargs)

        return scoped
