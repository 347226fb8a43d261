"""Switches of the graph optimizer, for functions and loaded models."""

from collections.abc import Mapping
from typing import Any

from tfcore import _missing
from tfcore.config import _settings

__all__ = ["get_experimental_options", "get_jit", "set_experimental_options", "set_jit"]


def set_experimental_options(options: Mapping[str, Any]) -> None:
    """Changes the options that are named, and keeps the others. None restores a default.

    `disable_meta_optimizer` turns off all rewriting, that of plugins too. So is it for a graph of
    fewer than `min_graph_nodes` nodes: 4, unless it is set. `use_plugin_optimizers`,
    `constant_folding`, `common_subgraph_elimination`, `arithmetic_optimization`,
    `shape_optimization`, `layout_optimizer`, `loop_optimization` and `remapping` each take a bool.
    TensorFlow's other options are kept, but tfcore has no such passes. As there, a name that is no
    option is ignored.
    """
    merged = {**_settings.current.optimizer_options, **options}
    known = {
        name: int(value) if name == "min_graph_nodes" else bool(value)
        for name, value in merged.items()
        if value is not None and (name in _settings.TOGGLES or name in _settings.VALUES)
    }
    if known.get("min_graph_nodes") == 0:
        del known["min_graph_nodes"]
    _settings.update(optimizer_options=known)


def get_experimental_options() -> dict[str, Any]:
    """The options that have been set, and the two `disable_` ones in any case."""
    defaults = {"disable_model_pruning": False, "disable_meta_optimizer": False}
    return {**defaults, **_settings.current.optimizer_options}


def set_jit(enabled: bool | str) -> None:
    """Switches the fuser, which is on until this turns it off. `jit_compile` overrules it."""
    _settings.update(jit=enabled in (True, "autoclustering"))


def get_jit() -> str:
    return "autoclustering" if _settings.current.jit else ""


__getattr__ = _missing.module_getattr(__name__)
