"""Finds the module behind each top-level name, so that using one does not import them all.

`_api.py` lists the names as ordinary imports, for editors. Here it is read, not run.
"""

import functools
import importlib
import os
import re

_IMPORT = r"^from (\S+) import (\([^)]*\)|.*)"


@functools.cache
def top_level() -> dict[str, tuple[str, str]]:
    """For each name, a module and the name that it has there."""
    try:
        with open(os.path.join(os.path.dirname(__file__), "_api.py"), encoding="utf-8") as file:
            source = file.read()
    except OSError:  # an application bundle may hold only bytecode
        names = vars(importlib.import_module("tfcore._api"))
        return {name: ("tfcore._api", name) for name in names if not name.startswith("_")}
    return {
        name: (module, original)
        for module, names in re.findall(_IMPORT, source, re.MULTILINE)
        for original, name in re.findall(r"(\w+) as (\w+)", names)
    }
