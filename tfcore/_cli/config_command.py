"""`tfcore config`."""

from __future__ import annotations

import argparse
from pathlib import Path

from tfcore import sysconfig
from tfcore._cli.common import EXIT_OK, print_json, print_table

SUMMARY = "print the flags and folders that a C program needs"

_OPTIONS = {
    "cflags": "the compiler's flags",
    "libs": "the linker's flags, with which the program also finds the library when it runs",
    "libdir": "the folder of the library and its shims, for LD_LIBRARY_PATH",
    "includedir": "the folder of the headers",
    "pkgconfigdir": "the folder for PKG_CONFIG_PATH",
    "prefix": "the folder for CMAKE_PREFIX_PATH",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name, meaning in _OPTIONS.items():
        parser.add_argument(
            f"--{name}", dest="wanted", action="append_const", const=name, help=meaning
        )


def execute(arguments: argparse.Namespace) -> int:
    lib = Path(sysconfig.get_lib())
    values = {
        "cflags": " ".join(sysconfig.get_compile_flags()),
        "libs": " ".join([*sysconfig.get_link_flags(), f"-Wl,-rpath,{lib}"]),
        "libdir": str(lib),
        "includedir": sysconfig.get_include(),
        "pkgconfigdir": str(lib / "pkgconfig"),
        "prefix": str(lib.parent),
    }
    wanted = {name: values[name] for name in arguments.wanted or values}
    if arguments.json:
        print_json(wanted)
    elif arguments.wanted:
        print(*wanted.values())
    else:
        print_table([(f"{name}:", value) for name, value in wanted.items()], 0)
    return EXIT_OK
