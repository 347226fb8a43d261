"""TensorFlow's core in a few megabytes: `import tfcore as tf`.

Importing loads the runtime and the plugins, and fills the registries. The rest of the package is
imported when it is first used.
"""

import importlib as _importlib
from typing import TYPE_CHECKING, Any as _Any

from tfcore import _lazy, _missing, _native  # noqa: F401

# isort: split
# Importing these fills the registries, which loading a model may need.
from tfcore import _plugins, initializers as initializers, optimizers as optimizers

__version__ = "0.1.0"

if TYPE_CHECKING:
    from tfcore import (
        _distribution as _distribution,
        autodiff as autodiff,
        autograph as autograph,
        bitwise as bitwise,
        compat as compat,
        config as config,
        data as data,
        debugging as debugging,
        distribute as distribute,
        dtypes as dtypes,
        errors as errors,
        experimental as experimental,
        graph_util as graph_util,
        image as image,
        io as io,
        keras as keras,
        linalg as linalg,
        lookup as lookup,
        math as math,
        monitoring as monitoring,
        nest as nest,
        nn as nn,
        plugins as plugins,
        profiler as profiler,
        random as random,
        raw_ops as raw_ops,
        saved_model as saved_model,
        signal as signal,
        strings as strings,
        sysconfig as sysconfig,
        test as test,
        train as train,
        version as version,
    )
    from tfcore._api import *  # noqa: F403
else:
    _NAMESPACES = (
        "autodiff",
        "autograph",
        "bitwise",
        "compat",
        "config",
        "data",
        "debugging",
        "distribute",
        "dtypes",
        "errors",
        "experimental",
        "graph_util",
        "image",
        "io",
        "keras",
        "linalg",
        "lookup",
        "math",
        "monitoring",
        "nest",
        "nn",
        "plugins",
        "profiler",
        "random",
        "raw_ops",
        "saved_model",
        "signal",
        "strings",
        "sysconfig",
        "test",
        "train",
        "version",
    )
    # Modules that reach these through the package, to avoid a cycle, do not import them.
    _REACHED_LATE = ("_apply", "_distribution", "_indexing", "_operators")

    def __getattr__(name: str) -> _Any:
        if name in _NAMESPACES or name in _REACHED_LATE:
            return _importlib.import_module(f"tfcore.{name}")
        if name == "__all__":
            return __dir__()
        if name.startswith("_") or name not in _lazy.top_level():
            raise _missing.attribute_error(__name__, name)
        module, attribute = _lazy.top_level()[name]
        # A namespace comes before its modules, or two threads could lock them in opposite orders.
        if (package := module.split(".")[1]) in _NAMESPACES:
            __getattr__(package)
        return globals().setdefault(name, getattr(_importlib.import_module(module), attribute))

    def __dir__() -> list[str]:
        return [*_lazy.top_level(), *_NAMESPACES, "initializers", "optimizers"]


# Last, since a Python plugin may use all of the above.
_plugins.load_on_import()
