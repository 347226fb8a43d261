"""The file named "checkpoint", which lists a folder's checkpoints."""

from __future__ import annotations

import os

from tfcore._files import write_atomically
from tfcore._distribution import by_chief
from tfcore._protos import message_class


@by_chief
def write_state(
    directory: str, times: dict[str, float | None], last_preserved: float | None = None
) -> None:
    """`times` has the prefixes, oldest first. They are written so that the folder can be moved."""
    from google.protobuf import text_format

    names = [
        os.path.basename(path) if _same_folder(os.path.dirname(path), directory) else path
        for path in times
    ]
    state = message_class("CheckpointState")(
        model_checkpoint_path=names[-1],
        all_model_checkpoint_paths=names,
        all_model_checkpoint_timestamps=[time for time in times.values() if time is not None],
        last_preserved_timestamp=last_preserved,
    )
    text = text_format.MessageToString(state)
    write_atomically(os.path.join(directory, "checkpoint"), text.encode())


def _same_folder(first: str, second: str) -> bool:
    return os.path.normpath(first) == os.path.normpath(second)
