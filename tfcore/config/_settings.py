"""What `tf.config` has been told, and handing it to the runtime as a ConfigProto."""

from dataclasses import dataclass, field
from typing import Any

from tfcore import _core

#: The fields of a RewriterConfig that take a toggle, by the name of their option.
TOGGLES = {
    "layout_optimizer": 1,
    "constant_folding": 3,
    "arithmetic_optimization": 7,
    "dependency_optimization": 8,
    "loop_optimization": 9,
    "function_optimization": 10,
    "debug_stripper": 11,
    "shape_optimization": 13,
    "remapping": 14,
    "scoped_allocator_optimization": 15,
    "pin_to_host_optimization": 18,
    "implementation_selector": 22,
    "auto_mixed_precision": 23,
    "common_subgraph_elimination": 24,
    "auto_mixed_precision_mkl": 25,
    "use_plugin_optimizers": 28,
    "auto_mixed_precision_onednn_bfloat16": 31,
}
#: Those that take a bool or a number as it is.
VALUES = {"disable_model_pruning": 2, "min_graph_nodes": 17, "disable_meta_optimizer": 19}

_ON, _OFF = 1, 2


def _varint(value: int) -> bytes:
    value &= (1 << 64) - 1
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


# Building message classes takes the protobuf package a tenth of a second, so these few fields are
# written directly.
def _field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, bytes):
        return _varint(number << 3 | 2) + _varint(len(value)) + value
    return _varint(number << 3) + _varint(value)


@dataclass
class Settings:
    soft_placement: bool = True
    log_placement: bool = False
    cpu_count: int = 1
    jit: bool | None = None
    optimizer_options: dict[str, Any] = field(default_factory=dict)

    def config_proto(self) -> bytes:
        rewriter = b"".join(
            _field(TOGGLES[name], _ON if value else _OFF)
            if name in TOGGLES
            else _field(VALUES[name], int(value))
            for name, value in self.optimizer_options.items()
        )
        level = 0 if self.jit is None else 1 if self.jit else -1
        graph_options = _field(3, _field(5, level)) + _field(10, rewriter)
        return (
            _field(1, _field(1, b"CPU") + _field(2, self.cpu_count))
            + _field(7, int(self.soft_placement))
            + _field(8, int(self.log_placement))
            + _field(10, graph_options)
        )


current = Settings()


def update(**changes: Any) -> None:
    """Changes some settings. Functions that have been compiled are compiled again."""
    if any(getattr(current, name) != value for name, value in changes.items()):
        vars(current).update(changes)
        _core.set_default_config(current.config_proto())
