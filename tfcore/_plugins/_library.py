"""Reads one plugin library, and starts it so that its TF_* calls reach tfcore."""

from __future__ import annotations

import os
import re
import sys
from dataclasses import dataclass

from tfcore import _core
from tfcore._plugins import _elf

_RUNTIME = "libtfcore.so"
_TENSORFLOW = re.compile(r"libtensorflow(_cc|_framework)?\.so(\.\d+)*")
_KERNEL_ENTRY = "TF_InitKernel"
_OTHER_ENTRIES = ("SE_InitPlugin", "TF_InitGraph", "TF_InitPlugin", "TF_InitProfiler")


class PluginError(Exception):
    """Why a library cannot be used, and what to do about it."""


@dataclass(frozen=True)
class Library:
    path: str
    entry_points: list[str]
    calls_runtime: bool = False
    data: bytes = b""
    elf: _elf.SharedObject | None = None


def read(path: str) -> Library:
    """Look at the file without running any of it."""
    if not os.path.isfile(path):
        what = "it is not a file" if os.path.exists(path) else "it is a link to nothing"
        raise PluginError(f"{what}. Reinstall or remove it.")
    try:
        with open(path, "rb") as file:
            data = file.read()
        if sys.platform != "linux":
            return Library(path, [_KERNEL_ENTRY] if _KERNEL_ENTRY.encode() in data else [])
        with open(_core.__file__, "rb") as file:
            if _elf.machine_of(data) != _elf.machine_of(file.read(64)):
                raise _elf.ElfError("it is built for another CPU architecture")
        elf = _elf.parse(data)
    except OSError as error:
        raise PluginError(f"it cannot be read ({error.strerror}).") from error
    except _elf.ElfError as error:
        raise PluginError(f"{error}. Reinstall or remove it.") from error
    entry_points = [name for name in (_KERNEL_ENTRY, *_OTHER_ENTRIES) if name in elf.defined]
    calls_runtime = any(name.startswith("TF_") for name in elf.undefined)
    return Library(path, entry_points, calls_runtime, data, elf)


def _in_memory(data: bytes) -> str:
    # The descriptor stays open: the system's loader knows a library by its path, so the next one
    # must get another number.
    descriptor = os.memfd_create("tfcore-plugin")
    with open(descriptor, "wb", closefd=False) as file:
        file.write(data)
    return f"/proc/self/fd/{descriptor}"


def _path_to_open(library: Library) -> str:
    """Bind the library to tfcore without making our TF_* symbols global.

    Global ones, or a stand-in under TensorFlow's soname, would break a real TensorFlow beside us.
    """
    elf = library.elf
    if elf is None or _RUNTIME in elf.needed:
        return library.path
    places = [place for name, place in elf.needed.items() if _TENSORFLOW.fullmatch(name)]
    if not places:
        needed = [_RUNTIME.encode(), os.fsencode(library.path)]
        return _in_memory(_elf.carrier(library.data, needed))
    patched = bytearray(library.data)
    for place in places:  # Our name is the shorter one.
        patched[place : place + len(_RUNTIME) + 1] = _RUNTIME.encode() + b"\0"
    return _in_memory(bytes(patched))


def _explain(message: str) -> str:
    if found := re.search(r"(\S+): cannot open shared object file", message):
        return f"it needs {found[1]}, which was not found. Install that or remove the plugin."
    if found := re.search(r"undefined symbol: ([^\s,]+)", message):
        if re.match(r"_Z\w*?(10tensorflow|3tsl)", found[1]):
            return "it needs TensorFlow's C++ interface, which tfcore does not have. Remove it."
        return f"it needs the symbol {found[1]}, which nothing defines. Update or remove it."
    return f"{message}. Update or remove it."


def start(library: Library) -> list[str]:
    """Run the library's initialisation, and return the ops that it has kernels for."""
    try:
        code, text = _core.load_plugin(os.fsencode(_path_to_open(library)), library.path)
        if code:
            raise PluginError(_explain(text.decode()))
        return text.decode().split("\0")
    except OSError as error:
        raise PluginError(f"it could not be prepared for loading ({error.strerror}).") from error
