"""The error for a name that one of our namespaces lacks."""

from collections.abc import Callable
from typing import NoReturn


def attribute_error(module: str, name: str) -> AttributeError:
    message = f"module '{module}' has no attribute '{name}'"
    if not name.startswith("_"):
        message += (
            f". If TensorFlow has {module.replace('tfcore', 'tf', 1)}.{name}, "
            "it is among the parts of TensorFlow that tfcore does not implement."
        )
    return AttributeError(message)


def module_getattr(module: str) -> Callable[[str], NoReturn]:
    """A `__getattr__` for a namespace that defines all of its names."""

    def refuse(name: str) -> NoReturn:
        raise attribute_error(module, name)

    return refuse
