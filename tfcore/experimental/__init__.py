"""What TensorFlow keeps under this name."""

from typing import Any as _Any

from tfcore import _missing
from tfcore._plugins._named import register_filesystem_plugin as register_filesystem_plugin
from tfcore.experimental import dlpack as dlpack


def __getattr__(name: str) -> _Any:
    if name == "Optional":
        from tfcore.data import experimental

        return experimental.Optional
    return _missing.module_getattr(__name__, ())(name)
