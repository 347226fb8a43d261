"""Fuzzes the ELF reader that vets plugins. Nothing is loaded. The arguments are libFuzzer's."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

import atheris

from tfcore._plugins import _elf

_FILE = os.memfd_create("library")


def read(data: bytes) -> None:
    os.ftruncate(_FILE, len(data))
    os.pwrite(_FILE, data, 0)
    with suppress(_elf.ElfError):
        _elf.machine_of(data[:64])
        library = _elf.SharedObject(_FILE)
        library.strings_tagged(_elf.DT_NEEDED, _elf.DT_SONAME, _elf.DT_RPATH, _elf.DT_RUNPATH)
        library.defines(b"TF_InitKernel")
        list(library.undefined())


def main() -> None:
    for function in [_elf.machine_of, _elf._places, *vars(_elf.SharedObject).values()]:
        if hasattr(function, "__code__"):
            atheris.instrument_func(function)
    atheris.Setup(sys.argv, read)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
