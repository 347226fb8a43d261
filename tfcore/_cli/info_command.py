"""`tfcore info`."""

from __future__ import annotations

import argparse
import platform
from typing import Any

import numpy as np

import tfcore
from tfcore import _core, _native, config, plugins, raw_ops, sysconfig
from tfcore._cli.common import EXIT_OK, print_json, print_table

SUMMARY = "show the version, instruction set, threads, devices, plugins and build settings"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none of its own."""


def _format(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    return {True: "yes", False: "no"}[value] if isinstance(value, bool) else str(value)


def _print_fields(fields: dict[str, Any], indent: int = 0) -> None:
    rows = [(key.replace("_", " ") + ":", _format(v)) for key, v in fields.items() if v is not None]
    print_table(rows, indent)


def execute(arguments: argparse.Namespace) -> int:
    report = {
        "version": tfcore.__version__,
        "instruction_set": _core.isa_name(),
        "threads": _core.num_threads(),
        "devices": [device.name for device in config.list_physical_devices()],
        "plugins": [record.path for record in plugins.status() if record.status == "loaded"],
        "ops": len(dir(raw_ops)),
        "python": platform.python_version(),
        "numpy": np.__version__,
        "location": _native.NATIVE_DIR,
    }
    build = sysconfig.get_build_info()
    if arguments.json:
        print_json(report | {"build": build})
    else:
        _print_fields(report)
        print("build:")
        _print_fields(build, indent=2)
    return EXIT_OK
