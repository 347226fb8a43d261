"""TensorFlow's core in a few megabytes: `import tfcore as tf`."""

from tfcore import _native  # noqa: F401

# isort: split
from tfcore import _indexing, _missing, _operators, dtypes, errors, raw_ops  # noqa: F401
from tfcore._context import executing_eagerly  # noqa: F401
from tfcore._convert import constant, convert_to_tensor  # noqa: F401
from tfcore._shape import TensorShape  # noqa: F401
from tfcore._spec import TensorSpec  # noqa: F401
from tfcore._tensor import Tensor  # noqa: F401
from tfcore.dtypes import *  # noqa: F403
