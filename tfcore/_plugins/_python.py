"""Python plugins: modules that add optimizers, initializers or gradients as they run."""

from __future__ import annotations

import os
import re
import sys
from types import ModuleType

from tfcore import _plugins
from tfcore._plugins import _reading, _records
from tfcore._plugins._records import Item, NotOurs, PluginError

_IMPORTS_US = re.compile(rb"^[ \t]*(from[ \t]+|import[ \t]+([\w. \t]+,[ \t]*)*)tfcore\b", re.M)


def read(path: str, is_meant: bool) -> None:
    """Outside our own folders, a module that does not import tfcore is some other program's."""
    try:
        _reading.require_file(path)
        with open(path, "rb") as file:
            source = file.read()
    except (OSError, PluginError) as error:
        failure = error if isinstance(error, PluginError) else _reading.unreadable(error)
        raise (failure if is_meant else NotOurs(failure.reason)) from None
    if not is_meant and not _IMPORTS_US.search(source):
        raise NotOurs("it does not import tfcore")


def _describe(error: BaseException, path: str) -> PluginError:
    line, frame = getattr(error, "lineno", None), error.__traceback__
    while frame:
        line = frame.tb_lineno if frame.tb_frame.f_code.co_filename == path else line
        frame = frame.tb_next
    text = " ".join(str(error).split()).rstrip(".")
    reason = f"it raised {type(error).__name__} at line {line}" + (f": {text}" if text else "")
    for name, module in list(sys.modules.items()):
        if name.startswith("tfcore_plugin_") and f"{name}." in text:
            reason += f". It clashes with {module.__file__}"
    is_missing = isinstance(error, ModuleNotFoundError)
    remedy = "Install that module" if is_missing else "Correct"
    return PluginError(reason, f"{remedy} or remove the plugin.", _records.UNKNOWN)


def start(path: str) -> list[Item]:
    """Run the module. If it raises, what it has registered is taken back."""
    name = "tfcore_plugin_" + re.sub(r"\W", "_", os.path.basename(path).removesuffix(".py"))
    while name in sys.modules:
        name += "_"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = path
    outer = _plugins.journal
    journal = _plugins.journal = []
    try:
        with open(path, "rb") as file:
            exec(compile(file.read(), path, "exec", dont_inherit=True), vars(module))
    except BaseException as error:
        for _, _, undo in reversed(journal):
            undo()
        sys.modules.pop(name, None)
        if isinstance(error, KeyboardInterrupt):
            raise
        raise _describe(error, path) from error
    finally:
        _plugins.journal = outer
    return list(dict.fromkeys((kind, name) for kind, name, _ in journal))


def start_in_trial(path: str) -> tuple[int, bytes]:
    try:
        items = start(path)
    except PluginError as error:
        return error.code, f"{error.reason}\0{error.remedy}".encode(errors="replace")
    return 0, "".join(f"{kind} {name}\0" for kind, name in items).encode(errors="replace")
