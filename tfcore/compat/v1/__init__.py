"""TensorFlow 1's graphs and sessions: `import tfcore.compat.v1 as tf`."""

# ruff: noqa: F403
from typing import TYPE_CHECKING, Any

from tfcore import (
    Graph as Graph,
    Operation as Operation,
    Tensor as Tensor,
    TensorShape as TensorShape,
    TensorSpec as TensorSpec,
    Variable as Variable,
    __version__ as __version__,
    _missing,
    constant as constant,
    control_dependencies as control_dependencies,
    dtypes as dtypes,
    errors as errors,
    executing_eagerly as executing_eagerly,
    import_graph_def as import_graph_def,
    raw_ops as raw_ops,
)
from tfcore._context import (
    disable_eager_execution as disable_eager_execution,
    get_default_graph as get_default_graph,
    get_default_session as get_default_session,
    reset_default_graph as reset_default_graph,
)
from tfcore._graph import GraphKeys as GraphKeys
from tfcore._graph_functions import (
    add_to_collection as add_to_collection,
    get_collection as get_collection,
    global_variables as global_variables,
    global_variables_initializer as global_variables_initializer,
    local_variables_initializer as local_variables_initializer,
    placeholder as placeholder,
    placeholder_with_default as placeholder_with_default,
    tables_initializer as tables_initializer,
    trainable_variables as trainable_variables,
    variables_initializer as variables_initializer,
)
from tfcore._session import Session as Session
from tfcore.compat.v1 import _renamed

if TYPE_CHECKING:
    from tfcore._api import *

# isort: split
# These replace some of the functions above.
from tfcore.compat.v1._signatures import *  # type: ignore[assignment]

if TYPE_CHECKING:
    from tfcore import config as config, linalg as linalg, sysconfig as sysconfig
    from tfcore.compat.v1 import (
        image as image,
        nn as nn,
        saved_model as saved_model,
        train as train,
    )

disable_v2_behavior = disable_eager_execution

_MESSAGES = ("AttrValue", "ConfigProto", "GraphDef", "MetaGraphDef", "NodeDef")
_SUBMODULES = ("gfile", "image", "nn", "saved_model", "train")


def __getattr__(name: str) -> Any:
    if name in _MESSAGES:
        from tfcore._protos import message_class

        return message_class(name)
    if name not in _SUBMODULES and not name.startswith("_"):
        for namespace, newer_name in _renamed.candidates(name):
            if hasattr(namespace, newer_name):
                return getattr(namespace, newer_name)
    return _missing.module_getattr(__name__, _SUBMODULES)(name)
