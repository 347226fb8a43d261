"""Opens a library so that its TF_* calls reach tfcore, and a real TensorFlow is not disturbed.

Our symbols never become global, and nothing is loaded under one of TensorFlow's sonames. A library
that does not name libtfcore is therefore loaded from a private copy that does.
"""

from __future__ import annotations

import itertools
import os

from tfcore import _core
from tfcore._plugins import _elf
from tfcore._plugins._elf import DT_NEEDED, DT_RPATH, DT_RUNPATH, DT_SONAME, SharedObject
from tfcore._plugins._elf_copy import write_copy

_RUNTIME = b"libtfcore.so"
_TENSORFLOW = (
    b"libtensorflow",
    b"libtensorflow_cc",
    b"libtensorflow_framework",
    b"_pywrap_tensorflow_internal",
)

#: The name under which the copy of each file was loaded.
_loaded_copies: dict[tuple[int, ...], str] = {}
_serial_numbers = itertools.count(1)


def identity_of(path: str) -> tuple[int, ...]:
    """The same for all paths to one file. An inode's number alone may be used again."""
    info = os.stat(path)
    return info.st_dev, info.st_ino, info.st_size, info.st_mtime_ns


def _is_tensorflow(needed: bytes) -> bool:
    return needed.rpartition(b"/")[2].partition(b".so")[0] in _TENSORFLOW


def _expand_origin(text: bytes, path: str) -> bytes:
    origin = os.fsencode(os.path.dirname(path))
    return text.replace(b"${ORIGIN}", b"$ORIGIN").replace(b"$ORIGIN", origin)


def _shadowed_calls(elf: SharedObject) -> dict[int, int]:
    """Our address for each TF_* function that would otherwise be found in TensorFlow."""
    if not _core.shadowed_function(b"TF_NewStatus"):
        return {}
    calls = [(number, name) for number, name in elf.undefined() if name.startswith(b"TF")]
    return {number: found for number, name in calls if (found := _core.shadowed_function(name))}


class Opening:
    """The copies that loading one plugin takes. Its own libraries may name TensorFlow too."""

    def __init__(self) -> None:
        self.copied_files: list[str] = []
        self._names: dict[tuple[int, ...], str] = {}
        self._visited: set[tuple[int, ...]] = set()
        self._descriptors: list[int] = []
        self._temporary_files: list[str] = []

    def load(self, path: str, elf: SharedObject | None) -> tuple[int, bytes]:
        """Returns as `_core.load_plugin` does."""
        try:
            name = self._name_to_open(path, elf, is_plugin=True) if elf else path
            code, text = _core.load_plugin(os.fsencode(name), os.fsencode(path))
        finally:
            for descriptor in self._descriptors:
                os.close(descriptor)
            for file in self._temporary_files:
                os.unlink(file)
        if code == 0:
            _loaded_copies.update(self._names)
            return code, text
        for copy, original in zip(self._names.values(), self.copied_files, strict=True):
            text = text.replace(os.fsencode(copy), os.fsencode(original))
        return code, text

    def _name_to_open(self, path: str, elf: SharedObject, is_plugin: bool) -> str:
        identity = identity_of(path)
        if identity in _loaded_copies or identity in self._visited:
            return _loaded_copies.get(identity) or self._names.get(identity, path)
        self._visited.add(identity)
        needed = elf.strings_tagged(DT_NEEDED)
        renamed = {
            index: _RUNTIME
            for tag, index in elf.dynamic
            if tag == DT_NEEDED and _is_tensorflow(elf.string(index))
        }
        bound = _shadowed_calls(elf)
        copies, replaced = self._copy_dependencies(path, elf)
        # TensorFlow opens all that is in its folder, and two runtimes cannot share one instance.
        in_its_folder = os.path.basename(os.path.dirname(path)) == "tensorflow-plugins"
        if not (renamed or bound or copies) and not (
            is_plugin and (in_its_folder or _RUNTIME not in needed)
        ):
            return path

        dynamic: list[tuple[int, int | bytes]] = [(DT_NEEDED, name) for name in [_RUNTIME, *copies]]
        for tag, value in elf.dynamic:
            if tag not in (DT_NEEDED, DT_RPATH, DT_RUNPATH) or (
                tag == DT_NEEDED and value in renamed
            ):
                dynamic.append((tag, value))
            elif tag != DT_NEEDED or elf.string(value) not in replaced:
                dynamic.append((tag, _expand_origin(elf.string(value), path)))

        descriptor, name = self._new_file(os.path.basename(path))
        write_copy(path, elf, descriptor, dynamic=dynamic, renamed=renamed, bound=bound)
        self._names[identity] = name
        self.copied_files.append(path)
        return name

    def _copy_dependencies(self, path: str, elf: SharedObject) -> tuple[list[bytes], list[bytes]]:
        """Returns the names of the copies, and the needed names that no soname of those answers."""
        lists = [_expand_origin(text, path) for text in elf.strings_tagged(DT_RPATH, DT_RUNPATH)]
        lists.append(os.environb.get(b"LD_LIBRARY_PATH", b""))
        folders = [folder for folder in b":".join(lists).split(b":") if folder]
        copies, replaced = [], []
        for needed in elf.strings_tagged(DT_NEEDED):
            if needed == _RUNTIME or _is_tensorflow(needed):
                continue
            places = [os.path.join(folder, needed) for folder in folders]
            places = [_expand_origin(needed, path)] if b"/" in needed else places
            found = os.fsdecode(next(filter(os.path.isfile, places), b""))
            if not found:
                continue  # The system's loader will find it, or say that it cannot.
            try:
                with open(found, "rb", buffering=0) as file:
                    dependency = SharedObject(file.fileno())
            except (OSError, _elf.ElfError):
                continue
            name = self._name_to_open(found, dependency, is_plugin=False)
            if name != found:
                copies.append(os.fsencode(name))
                if needed not in dependency.strings_tagged(DT_SONAME):
                    replaced.append(needed)
        return copies, replaced

    def _new_file(self, label: str) -> tuple[int, str]:
        try:
            os.stat("/proc/self/fd")
            descriptor = os.memfd_create(label[:60])
            # The system's loader knows a library by its name for good, and descriptors recur.
            name = f"/proc/self/fd/{'./' * next(_serial_numbers)}{descriptor}"
        except (OSError, AttributeError):
            import tempfile

            descriptor, name = tempfile.mkstemp(prefix="tfcore-", suffix=".so")
            self._temporary_files.append(name)
        self._descriptors.append(descriptor)
        return descriptor, name
