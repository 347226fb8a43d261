"""Finds plugins. With none installed, this lists a few folders and imports nothing more."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    #: A file, and whether its place says that it is meant for tfcore.
    Candidate = tuple[str, bool]

_OWN_FOLDERS = ("tensorflow-plugins", "tfcore-plugins")
_PATH_VARIABLES = ("TFCORE_PLUGIN_PATH", "TF_PLUGGABLE_DEVICE_LIBRARY_PATH")

#: What the running Python plugin has registered: kind, name, and how to take it back.
journal: list[tuple[str, str, Callable[[], object]]] | None = None


def note_registration(kind: str, name: str, item: object, undo: Callable[[], object]) -> None:
    """Registries call this, so that a Python plugin that fails leaves nothing behind."""
    if journal is not None and not str(getattr(item, "__module__", "")).startswith("tfcore."):
        journal.append((kind, name, undo))


def _site_folders() -> list[str]:
    site = sys.modules.get("site")
    folders = [getattr(site, "USER_SITE", None), *getattr(site, "getsitepackages", list)()]
    return [os.path.realpath(folder) for folder in folders if folder]


def _working_and_script_folders() -> set[str]:
    """Python puts these on `sys.path` by itself, and they may hold anything."""
    main = sys.modules.get("__main__")
    scripts = [getattr(main, "__file__", None), *getattr(sys, "argv", [])[:1]]
    files = [script for script in scripts if isinstance(script, str) and os.path.isfile(script)]
    folders = {os.path.dirname(os.path.realpath(file)) for file in files}
    if getattr(main, "__spec__", None) and "PWD" in os.environ:
        folders.add(os.path.realpath(os.environ["PWD"]))  # `python -m` may have left it since.
    return {*folders, os.getcwd()}


def _search_roots() -> list[str]:
    entries = [
        entry for entry in sys.path if isinstance(entry, str) and entry and "\0" not in entry
    ]
    try:
        excluded = _working_and_script_folders()
    except OSError:  # The working directory has been removed.
        entries = list(filter(os.path.isabs, entries))
        excluded = {os.path.realpath(entry) for entry in entries[:1] if entry == sys.path[0]}
    roots = [os.path.realpath(entry) for entry in entries]
    installed = [folder for folder in _site_folders() if folder in roots]
    if getattr(sys, "frozen", False):  # A frozen app's script lies among its packages.
        bundle = getattr(sys, "_MEIPASS", None) or os.path.dirname(os.path.dirname(__path__[0]))
        installed.append(os.path.realpath(bundle))
    return list(dict.fromkeys(installed + [root for root in roots if root not in excluded]))


def _entries(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def is_library_name(name: str) -> bool:
    stem, found, version = name.rpartition(".so.")
    is_versioned = bool(stem and found) and version.replace(".", "").isdigit()
    return is_versioned or name.endswith((".so", ".dylib"))


def files_in(folder: str) -> list[str]:
    return [
        os.path.join(folder, name)
        for name in sorted(_entries(folder))
        if not name.startswith(".")
        and (is_library_name(name) or (name.endswith(".py") and not name.startswith("_")))
    ]


def _candidates() -> Iterator[Candidate]:
    for root in _search_roots():
        for name in sorted(name for name in _entries(root) if name.endswith("-plugins")):
            for path in files_in(os.path.join(root, name)):
                yield path, name in _OWN_FOLDERS
    for variable in _PATH_VARIABLES:
        for entry in filter(None, os.environ.get(variable, "").split(os.pathsep)):
            try:
                entry = os.path.abspath(entry)
            except OSError:
                continue
            for path in files_in(entry) if os.path.isdir(entry) else [entry]:
                yield path, True


def load_all(*, report: bool = True, only_libraries: bool = False) -> None:
    """Start each plugin once. With `report`, one that fails costs a warning or an ImportError."""
    if candidates := [c for c in _candidates() if not (only_libraries and c[0].endswith(".py"))]:
        from tfcore._plugins import _loader

        _loader.load_found(candidates)
        if report:
            _loader.report_failures()


def load_on_import() -> None:
    """The commands that diagnose plugins must get to run, so they load them by themselves."""
    program, *arguments = getattr(sys, "argv", None) or [""]
    if program == "-m":
        program = "".join(sys.orig_argv[: -len(arguments) or None][-1:]).removeprefix("-m")
    if os.path.basename(program) != "tfcore" or arguments[:1] not in (["plugin"], ["plugins"]):
        load_all()
