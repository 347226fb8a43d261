"""The classes, functions and dtypes at the top level of the package."""

# ruff: noqa: F403
from tfcore._array_functions import *
from tfcore._context import (
    executing_eagerly as executing_eagerly,
    init_scope as init_scope,
    inside_function as inside_function,
)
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
from tfcore._tracing.function import function as function
from tfcore._variable import Variable as Variable
from tfcore.dtypes import *

newaxis = None
