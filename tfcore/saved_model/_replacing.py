"""Replacing the files of a SavedModel's folder, so that a kill leaves the old set or the new.

The folder itself stays, since it may be a mount point or hold the user's own files. A model is
written to a draft inside it first, and then takes the place of any old one in one of two ways:

- With links. Each name becomes a symbolic link by way of `.tfcore-switch/current`, which leads to
  the old files. One rename turns that to the new files, and then the names become plain again.
- Without. The draft is `.tfcore-pending`, which readers turn to while the folder has no model file.
  That file is removed first and copied last.

Either way, the next save finishes what a killed one began.
"""

from __future__ import annotations

import errno
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from tfcore import _core, errors
from tfcore.io import gfile
from tfcore.saved_model._constants import (
    _SWITCH,
    SAVED_MODEL_FILENAME_PB as _MODEL_FILE,
    SAVED_MODEL_FILENAME_PBTXT as _TEXT_FILE,
)

_PENDING = ".tfcore-pending"
# What belongs to an earlier model, and would be taken for part of the new one.
_DESCRIPTIONS = (_TEXT_FILE, "fingerprint.pb", "keras_metadata.pb")
_DATA_START = "variables.data-"


def replace_model(folder: str, write: Callable[[str], None]) -> None:
    """`write` puts a whole model in the new folder that it is given, with saved_model.pb last."""
    folder = folder.removeprefix("file://") or "."
    _core.file_make_synced_directories(os.fsencode(folder))
    _core.file_remove_abandoned_drafts(os.fsencode(folder))
    if "://" in folder and not os.path.isdir(folder):
        return _replace_remote(folder, write)
    draft = os.fsdecode(_core.file_new_draft_path(os.fsencode(folder)))
    try:
        write(draft)
        with _locked(folder):
            _finish_switch(folder)
            _finish_pending(folder)
            if not _core.contains_saved_model(os.fsencode(folder)):
                _install(folder, draft, _move)
            elif not _switch(folder, draft):
                gfile.rename(draft, os.path.join(folder, _PENDING))
                _install_pending(folder)
    except OSError as error:
        raise _as_op_error(folder, error) from error
    finally:
        with suppress(errors.OpError):
            gfile.rmtree(draft)


def _as_op_error(folder: str, error: OSError) -> errors.OpError:
    kinds = {
        errno.ENOSPC: errors.ResourceExhaustedError,
        errno.EDQUOT: errors.ResourceExhaustedError,
        errno.EACCES: errors.PermissionDeniedError,
        errno.EROFS: errors.PermissionDeniedError,
    }
    kind = kinds.get(error.errno or 0, errors.UnknownError)
    return kind(None, None, f"{folder} cannot be written: {error}")


@contextmanager
def _locked(folder: str) -> Iterator[None]:
    lock = _core.file_lock_directory(os.fsencode(folder))
    try:
        yield
    finally:
        _core.file_unlock_directory(lock)


def _contents(folder: str, below: str = "") -> Iterator[tuple[str, bool]]:
    """Each name in a tree and whether it is a folder's, parents first."""
    for entry in gfile.listdir(os.path.join(folder, below)):
        name = os.path.join(below, entry)
        is_folder = gfile.isdir(os.path.join(folder, name))
        yield name, is_folder
        if is_folder:
            yield from _contents(folder, name)


def _make_room(folder: str, draft: str) -> tuple[list[str], list[str]]:
    """Makes the draft's subfolders. Returns its files, and the old ones that none replaces."""
    new = []
    for name, is_folder in _contents(draft):
        if is_folder:
            _core.file_make_synced_directories(path := os.fsencode(os.path.join(folder, name)))
            _core.file_remove_abandoned_drafts(path)
        else:
            new.append(name)
    old = [name for name in _DESCRIPTIONS if gfile.exists(os.path.join(folder, name))]
    for entry in gfile.listdir(os.path.join(folder, "variables")):
        if entry.startswith(_DATA_START) and f"variables/{entry}" not in new:
            old.append(f"variables/{entry}")
    return new, old


def _sync_parents(folder: str, names: Iterable[str]) -> None:
    for parent in sorted({os.path.dirname(name) for name in names}):
        _core.file_sync_directory(os.fsencode(os.path.join(folder, parent)))


def _switch(folder: str, draft: str) -> bool:
    """Returns False, with the model and the draft as they were, if links cannot be made."""
    new, stale = _make_room(folder, draft)
    names = sorted(new + stale)
    switch = os.path.join(os.path.realpath(folder), _SWITCH)
    try:
        try:
            _route_through_switch(folder, switch, names)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            return False
        os.rename(draft, os.path.join(switch, "new"))
        _sync_parents(switch, ["new"])
        _set_link(switch, os.path.join(switch, "current"), "new")
        _sync_parents(switch, ["current"])
    finally:
        _finish_switch(folder)
    return True


def _route_through_switch(folder: str, switch: str, names: list[str]) -> None:
    """Leaves each name with the contents that it had, or leading nowhere if it had none."""
    _core.file_make_synced_directories(os.fsencode(os.path.join(switch, "old")))
    _core.file_replace(os.fsencode(os.path.join(switch, "names")), os.fsencode("\0".join(names)))
    for name in names:
        if os.path.exists(path := os.path.join(folder, name)):
            kept = os.path.join(switch, "old", name)
            _core.file_make_synced_directories(os.fsencode(os.path.dirname(kept)))
            os.link(os.path.realpath(path), kept)
    _sync_parents(os.path.join(switch, "old"), names)
    _set_link(switch, os.path.join(switch, "current"), "old")
    _sync_parents(switch, ["current"])
    for name in names:
        path = os.path.join(folder, name)
        parent = os.path.realpath(os.path.dirname(path))
        _set_link(switch, path, os.path.relpath(os.path.join(switch, "current", name), parent))
    _sync_parents(folder, names)


def _set_link(switch: str, path: str, target: str) -> None:
    os.symlink(target, link := os.path.join(switch, "link"))
    os.replace(link, path)


def _finish_switch(folder: str) -> None:
    """Puts in the place of each link the file that it leads to. This needs no free space."""
    switch = os.path.join(os.path.realpath(folder), _SWITCH)
    if not os.path.isdir(switch):
        return
    listing = os.path.join(switch, "names")
    if os.path.exists(listing):
        names = os.fsdecode(_core.file_read_all(os.fsencode(listing))).split("\0")
        for name in names:
            path, source = os.path.join(folder, name), os.path.join(switch, "current", name)
            if not os.path.islink(path) or _SWITCH not in os.readlink(path).split(os.sep):
                continue
            if os.path.exists(source) and os.path.realpath(source).startswith(switch + os.sep):
                os.replace(source, path)
            else:
                os.remove(path)
        _sync_parents(folder, names)
    gfile.rmtree(switch)


def _replace_remote(folder: str, write: Callable[[str], None]) -> None:
    """An object store renames by copying, so the model is written where it is to be read."""
    _finish_pending(folder)
    if not _core.contains_saved_model(os.fsencode(folder)):
        for name in _DESCRIPTIONS:
            if gfile.exists(path := os.path.join(folder, name)):
                gfile.remove(path)
        return write(folder)
    try:
        write(os.path.join(folder, _PENDING))
    except BaseException:
        with suppress(errors.OpError):
            _finish_pending(folder)
        raise
    _install_pending(folder)


def _install(folder: str, source: str, transfer: Callable[[bytes, bytes], None]) -> None:
    """The folder has no model file from before the first change until the last."""
    new, stale = _make_room(folder, source)
    # The binary form hides the text form, so that goes first.
    for name in [_TEXT_FILE, _MODEL_FILE, *stale]:
        if gfile.exists(path := os.path.join(folder, name)):
            gfile.remove(path)
            _sync_parents(folder, [name])
    for name in sorted(new, key=lambda name: name == _MODEL_FILE):
        transfer(os.fsencode(os.path.join(source, name)), os.fsencode(os.path.join(folder, name)))


def _move(source: bytes, target: bytes) -> None:
    try:
        _core.file_rename(source, target)
    except errors.UnknownError:  # A subfolder is on another device.
        _core.file_replace_with_copy(source, target)


def _copy(source: bytes, target: bytes) -> None:
    # A store's own copy spares a download, but may be seen unfinished.
    is_direct = b"://" in target and os.path.basename(target) != _MODEL_FILE.encode()
    (_core.file_copy if is_direct else _core.file_replace_with_copy)(source, target)


def _install_pending(folder: str) -> None:
    _install(folder, os.path.join(folder, _PENDING), _copy)
    gfile.rmtree(os.path.join(folder, _PENDING))


def _finish_pending(folder: str) -> None:
    """Installs a pending model that readers have turned to, and removes any other."""
    pending = os.path.join(folder, _PENDING)
    if _core.model_folder(os.fsencode(folder)) != os.fsencode(folder):
        _install_pending(folder)
    elif gfile.isdir(pending):
        gfile.rmtree(pending)
