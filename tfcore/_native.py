"""Loads the extension module `tfcore._core`.

Python started in a checkout imports the source package, which has no compiled files, in place of
the installed one. The extension is then looked for further along `sys.path`.
"""

import importlib
import os
import sys
from types import ModuleType

_NAME = "tfcore._core"


def _load_from_installed_package() -> ModuleType:
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec

    spec = PathFinder.find_spec(_NAME, [os.path.join(entry, "tfcore") for entry in sys.path])
    if spec is None or spec.loader is None:
        raise ImportError(
            f"The tfcore package in {os.path.dirname(__file__)} has no compiled part for this "
            "Python, and none is installed. In a checkout, run `pip install .` first."
        )
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    sys.modules[_NAME] = module
    vars(sys.modules["tfcore"])["_core"] = module
    return module


def _load() -> ModuleType:
    try:
        return importlib.import_module(_NAME)
    except ModuleNotFoundError:
        pass
    return _load_from_installed_package()


#: The folder that holds the extension, and under it `lib/` and `include/`.
NATIVE_DIR: str = os.path.dirname(os.path.abspath(str(_load().__file__)))
