"""Turns a failure into its cause and a remedy."""

from __future__ import annotations

import re
import signal
from typing import TYPE_CHECKING

from tfcore._plugins import _reading, _records
from tfcore._plugins._elf import SharedObject
from tfcore._plugins._records import PluginError
from tfcore._plugins._verdicts import time_limit

if TYPE_CHECKING:
    from tfcore._plugins._trial import Trial

_UPDATE = "Update or remove the plugin."


def _one_line(text: bytes) -> str:
    printable = re.sub(r"[\x00-\x1f\x7f]+", " ", text.decode(errors="replace"))
    return printable.strip().rstrip(".")


def missing_library(text: bytes) -> str | None:
    found = re.search(
        r"^(.+?): cannot open shared object file|^Error loading shared library (\S+):"
        r"|^dlopen\(.*Library not loaded: (\S+)",
        _one_line(text),
    )
    return found[found.lastindex or 0] if found and " failed: " not in found[0] else None


def clash(kind: str, name: str, holder: str) -> PluginError:
    return PluginError(
        f"it clashes with {holder}, which has already registered the {kind} '{name}'",
        "Remove it." if holder == "tfcore" else "Remove or disable one of the two.",
        _records.ALREADY_EXISTS,
    )


def of_error(code: int, text: bytes, elf: SharedObject | None) -> PluginError:
    """For an error from `_core.load_plugin`."""
    message = _one_line(text)
    if found := re.search(r"the (\w+) '(.+?)' is already registered by (.+)", message):
        return clash(*found.groups())
    if re.match(r"(TF|SE)_Init\w+ failed: ", message):
        return PluginError(message, "Put that right, or remove the plugin.", code)
    if library := missing_library(text):
        return PluginError(
            f"it needs the missing library {library}, which was not found",
            "Install that library or remove the plugin.",
        )
    if found := re.search(r"undefined symbol: ([^\s,]+)|(\S+): symbol not found", message):
        symbol = found[1] or found[2]
        if symbol.startswith("_Z") and elf and _reading.uses_cxx_abi(elf):
            return _reading.cxx_abi_error()
        if symbol.startswith(("TF_", "TFE_")):
            return PluginError(
                f"it needs the undefined symbol {symbol}, which this tfcore does not have",
                "Update tfcore, rebuild the plugin against it, or remove the plugin.",
            )
        return PluginError(f"it needs the undefined symbol {symbol}, which no library has", _UPDATE)
    if found := re.search(r"(\S+): version .(\S+). not found", message):
        return PluginError(
            f"it needs version {found[2]} of {found[1]}, which is older",
            "Install a build of the plugin for this system, or remove it.",
        )
    return PluginError(message, _UPDATE, code)


def hung() -> PluginError:
    return PluginError(
        f"it hung: its trial timed out after {time_limit():g} seconds",
        "Remove it, or if it is only slow, raise TFCORE_PLUGIN_TIMEOUT. "
        "`tfcore plugin check FILE` tries it again.",
        _records.DEADLINE_EXCEEDED,
    )


def of_death(trial: Trial) -> PluginError:
    """For a child process that a signal, or the plugin's call of `exit`, ended."""
    status = trial.exit_status
    if status is not None and status < 0:
        names = {int(number): number.name for number in signal.Signals}
        how = f"crashed with {names.get(-status, 'signal')} ({signal.strsignal(-status)})"
    else:
        how = "crashed" if status is None else f"crashed: it ended the process with status {status}"
    when = "as its trial process exited" if trial.result else "while starting in a trial process"
    last_line = _one_line(trial.output.strip().rpartition(b"\n")[2])[-200:]
    words = f', after printing "{last_line}"' if last_line else ""
    remedy = "Update or remove it. `tfcore plugin check FILE` shows its output."
    return PluginError(f"it {how} {when}{words}", remedy, _records.INTERNAL)
