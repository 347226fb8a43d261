"""TensorFlow's core in a few megabytes: `import tfcore as tf`.

Importing loads the runtime and the plugins, and fills the registries. The rest of the package is
imported when it is first used.
"""

import importlib as _importlib
from typing import TYPE_CHECKING, Any as _Any

from tfcore import _missing, _native  # noqa: F401

# isort: split
from tfcore import _plugins

_plugins.load_all()

# Importing these fills the registries, which loading a model may need.
from tfcore import initializers as initializers, optimizers as optimizers  # noqa: E402

__version__ = "0.1.0"

if TYPE_CHECKING:
    from tfcore import (
        compat as compat,
        config as config,
        dtypes as dtypes,
        errors as errors,
        io as io,
        graph_util as graph_util,
        linalg as linalg,
        math as math,
        nn as nn,
        raw_ops as raw_ops,
        saved_model as saved_model,
        sysconfig as sysconfig,
        train as train,
    )
    from tfcore._api import *  # noqa: F403
else:
    _NAMESPACES = (
        "compat",
        "config",
        "dtypes",
        "errors",
        "io",
        "graph_util",
        "linalg",
        "math",
        "nn",
        "raw_ops",
        "saved_model",
        "sysconfig",
        "train",
    )
    # Modules that reach these through the package, to avoid a cycle, do not import them.
    _REACHED_LATE = ("_apply", "_indexing", "_operators")

    def _load_api() -> dict[str, _Any]:
        module = _importlib.import_module("tfcore._api")
        api = {name: value for name, value in vars(module).items() if not name.startswith("_")}
        for name, value in api.items():
            globals().setdefault(name, value)
        return api

    def __getattr__(name: str) -> _Any:
        if name in _NAMESPACES or name in _REACHED_LATE:
            return _importlib.import_module(f"tfcore.{name}")
        if name == "__all__":
            return __dir__()
        if name.startswith("_") or name not in _load_api():
            raise _missing.attribute_error(__name__, name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*_load_api(), *_NAMESPACES, "initializers", "optimizers"]
