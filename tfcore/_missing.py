"""What a namespace does about a name that it has not defined."""

import importlib
from collections.abc import Callable, Collection
from types import ModuleType


def attribute_error(module: str, name: str) -> AttributeError:
    message = f"module '{module}' has no attribute '{name}'"
    if not name.startswith("_"):
        full_name = f"{module.replace('tfcore', 'tf', 1)}.{name}"
        message += f". tfcore implements part of TensorFlow's API, and {full_name} is not in it."
    return AttributeError(message)


def module_getattr(module: str, submodules: Collection[str] = ()) -> Callable[[str], ModuleType]:
    """A module's `__getattr__`: imports one of its submodules, or says that the name is missing."""

    def get(name: str) -> ModuleType:
        if name not in submodules:
            raise attribute_error(module, name)
        return importlib.import_module(f"{module}.{name}")

    return get
