"""How this copy of tfcore was built, and how to compile against it."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from tfcore._native import NATIVE_DIR

__all__ = ["get_build_info", "get_compile_flags", "get_include", "get_lib", "get_link_flags"]

_INSTALLED = Path(NATIVE_DIR)


def get_build_info() -> dict[str, Any]:
    """Return the version, profiles (`configs`), target, compiler and kernel layout.

    `selected_ops` lists the ops of a model-sized build, and is None in a full one.
    """
    info: dict[str, Any] = json.loads((_INSTALLED / "build_info.json").read_text(encoding="utf-8"))
    return info


def get_include() -> str:
    """Return the folder of the C headers."""
    return str(_INSTALLED / "include")


def get_lib() -> str:
    """Return the folder of libtfcore, and of the shims that have TensorFlow's library names."""
    return str(_INSTALLED / "lib")


def get_compile_flags() -> list[str]:
    """Return the compiler's flags for a plugin or a C program."""
    return [f"-I{get_include()}"]


def get_link_flags() -> list[str]:
    """Return the linker's flags for a plugin or a C program."""
    return [f"-L{get_lib()}", "-ltfcore"]
