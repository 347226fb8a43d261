"""The file named "checkpoint", which lists a folder's checkpoints."""

from __future__ import annotations

import os

from tfcore import _core
from tfcore._distribution import by_chief
from tfcore._protos import message_class


@by_chief
def write_state(
    directory: str, times: dict[str, float | None], last_preserved: float | None = None
) -> None:
    """`times` has the prefixes, oldest first. They are written so that the folder can be moved."""
    from google.protobuf import text_format

    names = [
        name_within(directory, path) or (path if "://" in path else os.path.abspath(path))
        for path in times
    ]
    state = message_class("CheckpointState")(
        model_checkpoint_path=names[-1],
        all_model_checkpoint_paths=names,
        all_model_checkpoint_timestamps=[time for time in times.values() if time is not None],
        last_preserved_timestamp=last_preserved,
    )
    text = text_format.MessageToString(state)
    _core.file_replace(os.fsencode(os.path.join(directory, "checkpoint")), text.encode())


def name_within(directory: str, path: str) -> str | None:
    """The path from the directory to a prefix below it, however either is spelled; else None."""
    folders = [directory, os.path.dirname(path)]
    for resolve in (os.path.abspath, os.path.realpath):
        top, parent = (
            os.path.normpath(local) if "://" in local else resolve(local)
            for local in (folder.removeprefix("file://") for folder in folders)
        )
        if os.path.join(parent, "").startswith(os.path.join(top, "")):
            return os.path.join(parent[len(top) :].lstrip("/"), os.path.basename(path))
    return None
