"""Starts the plugins that were found or named, each once, and keeps a record of each."""

from __future__ import annotations

import os
import sys
import warnings
from _thread import RLock
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from tfcore import _core
from tfcore._plugins import _binding, _reading
from tfcore._plugins._plugin import Plugin, try_afresh
from tfcore._plugins._records import UNKNOWN, Item, NotOurs, PluginError, Record, new_record

_Key = tuple[int, ...] | str
_OFF, _ON = ("", "0", "false", "no"), ("1", "true", "yes", "all")

#: In the order found.
records: dict[_Key, Record] = {}
#: The plugin that holds each name.
_holders: dict[Item, str] = {}
_lock = RLock()


def _renew_lock() -> None:
    global _lock
    _lock = RLock()


os.register_at_fork(after_in_child=_renew_lock)


def key_of(path: str) -> _Key:
    try:
        return _binding.identity_of(path)
    except OSError:
        return os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))


def _is_disabled(path: str) -> bool:
    setting = os.environ.get("TFCORE_DISABLE_PLUGINS", "").strip()
    if setting.lower() in _OFF + _ON:
        return setting.lower() in _ON
    from fnmatch import fnmatchcase

    folder, file = os.path.split(path)
    stem = file.partition(".")[0]
    names = [path, file, stem, stem.removeprefix("lib"), folder, os.path.basename(folder)]
    patterns = [item.strip() for item in setting.replace(os.pathsep, ",").split(",")]
    patterns += [os.path.realpath(pattern) for pattern in patterns if os.path.isabs(pattern)]
    names.append(os.path.realpath(path))
    return any(name == p or fnmatchcase(name, p) for p in patterns if p for name in names)


@contextmanager
def _recording_failure(key: _Key, path: str) -> Iterator[None]:
    try:
        yield
    except NotOurs as error:
        records[key] = new_record(path, "ignored", str(error))
    except PluginError as error:
        records[key] = new_record(path, "failed", error.reason, error.remedy)
        raise
    except Exception as error:
        failure = PluginError(f"it could not be loaded ({error})", "Remove or disable it.", UNKNOWN)
        records[key] = new_record(path, "failed", failure.reason, failure.remedy)
        raise failure from error


def require_no_clash(plugin: Plugin) -> None:
    """What the trial registered tells of a clash before any of the plugin runs here."""
    for kind, name in plugin.items:
        if kind != "profiler" and (kind, name) in _holders:
            from tfcore._plugins import _diagnosis

            raise _diagnosis.clash(kind, name, _holders[kind, name])


def _start(key: _Key, plugin: Plugin) -> None:
    require_no_clash(plugin)
    items = plugin.start()
    _holders.update(dict.fromkeys(items, plugin.path))
    absence = "".join(_core.why_absent(name) for kind, name in items if kind == "device")
    reason, _, remedy = absence.partition(". ")
    records[key] = new_record(plugin.path, "loaded", reason, remedy, items)


def load_found(candidates: Sequence[tuple[str, bool]]) -> None:
    """Libraries go first, so that Python plugins may use their ops."""
    with _lock:
        plugins: dict[_Key, Plugin] = {}
        folders: dict[str, str | None] = {}
        for path, is_meant in candidates:
            key = key_of(path)
            if key in records and not (is_meant and records[key].status == "ignored"):
                continue
            records[key] = new_record(path, "disabled", "TFCORE_DISABLE_PLUGINS blocks it")
            if _is_disabled(path):
                continue
            with suppress(PluginError), _recording_failure(key, path):
                plugin = Plugin(path, is_meant)
                _reading.require_trusted(path, folders)
                plugins[key] = plugin
                records[key] = new_record(path, "ignored", "its turn has not come yet")
        unseen = [plugin for plugin in plugins.values() if not plugin.recall()]
        try_afresh([plugin for plugin in unseen if not plugin.needs_our_state])
        for key, plugin in sorted(plugins.items(), key=lambda entry: entry[1].is_python):
            with suppress(PluginError), _recording_failure(key, plugin.path):
                if plugin in unseen and plugin.needs_our_state:
                    try_afresh([plugin])
                _start(key, plugin)


def load_named(path: str, required: bytes = b"") -> Record:
    """Start a library that the program asks for, or raise PluginError."""
    with _lock:
        key = key_of(path)
        is_loaded = key in records and records[key].status == "loaded"
        if required or not os.path.exists(path):  # Neither mistake is the file's, to be recorded.
            elf = _reading.read_library(path, is_meant=True, is_named=True)
            if elf and required and not elf.defines(required):
                raise PluginError(f"it does not define {required.decode()}", "Check the path.")
        if not is_loaded:
            with _recording_failure(key, path):
                plugin = Plugin(path, is_meant=True, is_named=True)
                if not plugin.recall():
                    try_afresh([plugin])
                _start(key, plugin)
        return records[key]


def report_failures() -> None:
    messages = [
        f"plugin {record.path}: {record.reason}. {record.remedy}"
        for record in records.values()
        if record.status == "failed"
    ]
    if messages and os.environ.get("TFCORE_STRICT_PLUGINS", "").strip().lower() not in _OFF:
        lines = [f"tfcore could not load {message}" for message in messages]
        raise ImportError("\n".join([*lines, "TFCORE_STRICT_PLUGINS makes this an error."]))
    for message in messages:
        text = f"tfcore: skipped {message}"
        try:
            # With no line number, no line of our source is printed below the warning.
            warnings.warn_explicit(text, RuntimeWarning, "tfcore", 0, module="tfcore")
        except RuntimeWarning:  # Under `-W error`, a bad plugin still must not break the import.
            if sys.stderr:
                print(text, file=sys.stderr)
