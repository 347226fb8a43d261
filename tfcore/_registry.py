"""Classes by name, and their instances to and from Keras's config dicts."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from tfcore import _plugins

T = TypeVar("T")


def snake_case(name: str) -> str:
    """Here "GlorotUniform" becomes "glorot_uniform", "SGD" "sgd" and "AdamW" "adam_w"."""
    return re.sub(r"(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", "_", name).lower()


def writes_keras_2() -> bool:
    """Whether configs are to be written for Keras 2, by the variable that TensorFlow reads."""
    return os.environ.get("TF_USE_LEGACY_KERAS") in ("1", "true", "True")


def _key(name: str) -> str:
    """Neither case nor underscores matter, nor the "Custom>" that Keras 2 may put first."""
    return name.removeprefix("Custom>").replace("_", "").lower()


class Registry(Generic[T]):
    """The subclasses of one base, which have `get_config` and `from_config`."""

    def __init__(self, noun: str, base: type[T], keras_module: str | None = None) -> None:
        self._keras_module = keras_module or f"keras.{noun}s"
        self._noun = noun
        self._base = base
        self._classes: dict[str, type[T]] = {}
        self._names: dict[type[T], str] = {}

    def register(self, cls: type[T], *names: str) -> None:
        """Files the class under the names, by default its own. The first is the one written."""
        if not (isinstance(cls, type) and issubclass(cls, self._base)):
            raise TypeError(f"Only a subclass of {self._base.__name__} can be registered: {cls!r}.")
        names = names or (cls.__name__,)
        for name in names:
            holder = self._classes.get(_key(name), cls)
            # The same definition run again, as in a notebook, takes its own place.
            if (holder.__module__, holder.__qualname__) != (cls.__module__, cls.__qualname__):
                raise ValueError(f"The {self._noun} name '{name}' is taken by {holder!r}.")
        before = dict(self._classes), dict(self._names)
        _plugins.note_registration(self._noun, names[0], cls, lambda: self._restore(*before))
        self._classes.update({_key(name): cls for name in names})
        self._names[cls] = names[0]

    def _restore(self, classes: dict[str, type[T]], names: dict[type[T], str]) -> None:
        self._classes, self._names = classes, names

    def serialize(self, instance: Any) -> dict[str, Any]:
        if not isinstance(instance, self._base):
            raise TypeError(f"Expected an instance of {self._base.__name__}, not {instance!r}.")
        cls: Any = type(instance)
        name = self._names.get(cls, cls.__name__)
        is_builtin = cls.__module__.startswith("tfcore.")
        return {
            "module": self._keras_module if is_builtin else cls.__module__,
            "class_name": name,
            "config": cls.get_config(instance),
            "registered_name": None if is_builtin else name,
        }

    def deserialize(self, config: Any, custom_objects: Mapping[str, Any] | None = None) -> T:
        if isinstance(config, str):
            config = {"class_name": config}
        if not isinstance(config, Mapping) or not isinstance(config.get("class_name"), str):
            raise ValueError(f"Expected the {self._noun}'s name or config, not {config!r}.")
        name = config["class_name"]
        cls: Any = (custom_objects or {}).get(name) or self._classes.get(_key(name))
        if cls is None:
            known = ", ".join(sorted(set(self._names.values())))
            raise ValueError(f"Unknown {self._noun} '{name}'. The known ones are {known}.")
        settings = dict(config.get("config") or {})
        # An optimizer's schedule may be of a class that only the caller knows.
        is_nested = custom_objects and isinstance(settings.get("learning_rate"), Mapping)
        instance: T = cls.from_config(settings, *[custom_objects] * bool(is_nested))
        return instance
