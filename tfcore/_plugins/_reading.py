"""Looks at a plugin file without running any of it."""

from __future__ import annotations

import os
import stat
import sys
from functools import cache

from tfcore import _core
from tfcore._plugins import _elf
from tfcore._plugins._records import NotOurs, PluginError

_ENTRY_POINTS = (
    b"TF_InitKernel",
    b"SE_InitPlugin",
    b"TF_InitGraph",
    b"TF_InitPlugin",
    b"TF_InitProfiler",
)
_REGISTERING = (b"TF_RegisterOpDefinition", b"TF_RegisterKernelBuilder")
_CXX_NAMESPACES = (b"10tensorflow", b"3tsl", b"15stream_executor")
_REINSTALL = "Reinstall or remove it."
_PERMISSION_DENIED = 7


def cxx_abi_error() -> PluginError:
    return PluginError(
        "it needs TensorFlow's C++ ABI, and tfcore has only the C ABI",
        "Use a build of it that keeps to the C ABI, or remove or disable it.",
    )


def uses_cxx_abi(elf: _elf.SharedObject) -> bool:
    names = (name for _, name in elf.undefined() if name.startswith(b"_Z"))
    return any(namespace in name for name in names for namespace in _CXX_NAMESPACES)


@cache
def _our_machine() -> str:
    with open(_core.__file__, "rb") as file:
        return _elf.machine_of(file.read(64))


def require_file(path: str) -> None:
    if os.path.isfile(path):
        return
    if os.path.exists(path):
        what = "a folder" if os.path.isdir(path) else "a special file"
        raise PluginError(f"it is {what}, not a file", _REINSTALL)
    if os.path.islink(path):
        raise PluginError(f"it is a dangling link to {os.readlink(path)}", _REINSTALL)
    raise PluginError("it does not exist", "Correct the path.")


def unreadable(error: OSError) -> PluginError:
    return PluginError(f"it cannot be read ({error.strerror})", "Correct its permissions.")


def _shows_our_abi(elf: _elf.SharedObject) -> bool:
    if any(map(elf.defines, _ENTRY_POINTS)):
        return True
    return any(map(elf.mentions, _REGISTERING)) and any(
        name.startswith(_REGISTERING) for _, name in elf.undefined()
    )


def read_library(path: str, is_meant: bool, is_named: bool = False) -> _elf.SharedObject | None:
    """Return the library's tables, or None where libraries are not ELF files.

    A file `is_meant` for tfcore by its place, so that being unsound is a failure. One that the
    program `is_named` by runs even without a sign of our ABI.
    """
    elf = None
    try:
        require_file(path)
        with open(path, "rb", buffering=0) as file:
            if sys.platform == "linux":
                machine = _elf.machine_of(file.read(64))
                if not machine.startswith(("32-bit", "big-endian")):
                    elf = _elf.SharedObject(file.fileno())
                is_ours = elf is not None and _shows_our_abi(elf)
                is_meant = is_meant or is_ours
                if machine != _our_machine():
                    raise PluginError(
                        f"it has the wrong architecture: it is built for {machine}, and this "
                        f"process is {_our_machine()}",
                        f"Install its build for {_our_machine()}, or remove it.",
                    )
            else:
                is_ours = any(map(file.read().__contains__, _ENTRY_POINTS + _REGISTERING))
        if not is_ours and not is_named and elf and uses_cxx_abi(elf):
            raise cxx_abi_error()
    except OSError as error:
        failure = unreadable(error)
    except _elf.ElfError as error:
        failure = PluginError(str(error), _REINSTALL)
    except PluginError as error:
        failure = error
    else:
        if is_ours or is_named:
            return elf
        raise NotOurs("it has no entry point, such as TF_InitKernel, and registers nothing")
    raise failure if is_meant else NotOurs(failure.reason)


def require_trusted(path: str, folders: dict[str, str | None]) -> None:
    """Refuse a file that any user of the machine could have put there, or could replace.

    `folders` keeps what was found out about each folder, for the next file in it.
    """
    folder = os.path.dirname(path)
    if folder not in folders:
        real = os.path.realpath(folder)
        folders[folder] = real if _is_open_to_all(real) else _exposed_ancestor(real)
    exposed = folders[folder] or (path if _is_open_to_all(path) else None)
    if not exposed and os.path.islink(path):
        exposed = _exposed_ancestor(os.path.dirname(os.path.realpath(path)))
    if exposed:
        raise PluginError(
            f"anyone may write to {'it' if exposed == path else exposed} (world-writable)",
            f"Run `chmod o-w {exposed}`, or move the plugin.",
            _PERMISSION_DENIED,
        )


def _is_open_to_all(path: str) -> bool:
    return bool(os.stat(path).st_mode & stat.S_IWOTH)


def _exposed_ancestor(folder: str) -> str | None:
    """In a sticky folder, such as the temporary directory, only its owner can replace an entry."""
    while os.stat(folder).st_mode & (stat.S_IWOTH | stat.S_ISVTX) != stat.S_IWOTH:
        folder, name = os.path.split(folder)
        if not name:
            return None
    return folder
