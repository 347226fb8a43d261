"""TensorFlow's core in a few megabytes: `import tfcore as tf`."""

# ruff: noqa: F403
from typing import TYPE_CHECKING

from tfcore import _missing, _native  # noqa: F401

# isort: split
from tfcore import (  # noqa: F401
    _indexing,
    _operators,
    _plugins,
    dtypes as dtypes,
    errors as errors,
    raw_ops as raw_ops,
)
from tfcore._array_functions import *
from tfcore._context import executing_eagerly as executing_eagerly
from tfcore._convert import constant as constant, convert_to_tensor as convert_to_tensor
from tfcore._graph import Graph as Graph
from tfcore._graph_functions import (
    control_dependencies as control_dependencies,
    name_scope as name_scope,
)
from tfcore._importer import import_graph_def as import_graph_def
from tfcore._math_functions import *
from tfcore._operation import Operation as Operation
from tfcore._shape import TensorShape as TensorShape
from tfcore._spec import TensorSpec as TensorSpec
from tfcore._tensor import Tensor as Tensor
from tfcore._variable import Variable as Variable
from tfcore.dtypes import *

_plugins.load_all()

# Importing these fills the registries, which loading a model may need.
from tfcore import initializers as initializers, optimizers as optimizers  # noqa: E402

__version__ = "0.1.0"

newaxis = None

if TYPE_CHECKING:
    from tfcore import (
        compat as compat,
        config as config,
        linalg as linalg,
        math as math,
        nn as nn,
        saved_model as saved_model,
        sysconfig as sysconfig,
        train as train,
    )
else:
    _ON_DEMAND = ("compat", "config", "linalg", "math", "nn", "saved_model", "sysconfig", "train")
    __getattr__ = _missing.module_getattr(__name__, _ON_DEMAND)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_ON_DEMAND} - {"TYPE_CHECKING"})
