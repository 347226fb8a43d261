"""Keeping the newest checkpoints of a folder."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable
from typing import Any

from tfcore import _core
from tfcore._distribution import is_chief
from tfcore._protos import FilePath
from tfcore.io import gfile
from tfcore.train._checkpoint import Checkpoint, CheckpointOptions
from tfcore.train._checkpoints import get_checkpoint_state
from tfcore.train._state_file import write_state


class CheckpointManager:
    """Saves numbered checkpoints, and deletes all but the last `max_to_keep` (None keeps all).

    It carries on from what an earlier manager left in `directory`. One checkpoint in every
    `keep_checkpoint_every_n_hours` is never deleted. With `checkpoint_interval`, `save` writes only
    once the variable `step_counter` has advanced by that much.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        directory: FilePath,
        max_to_keep: int | None,
        keep_checkpoint_every_n_hours: float | None = None,
        checkpoint_name: str = "ckpt",
        step_counter: Any = None,
        checkpoint_interval: int | None = None,
        init_fn: Callable[[], Any] | None = None,
        last_checkpoint_step: int | None = None,
    ) -> None:
        if max_to_keep is not None and max_to_keep <= 0:
            raise ValueError(f"max_to_keep must be a positive integer or None, not {max_to_keep}.")
        if checkpoint_interval is not None and step_counter is None:
            raise ValueError("checkpoint_interval needs a step_counter.")
        self._checkpoint = checkpoint
        self._directory = os.fsdecode(directory)
        self._prefix = os.path.join(self._directory, checkpoint_name)
        self._max_to_keep = max_to_keep
        self._hours_between_kept = keep_checkpoint_every_n_hours
        self._step_counter = step_counter
        self._interval = checkpoint_interval
        self._last_step = last_checkpoint_step
        self._init_fn = init_fn

        now, state = time.time(), get_checkpoint_state(self._directory)
        self._latest: str | None = None if state is None else state.model_checkpoint_path
        self._last_preserved = (
            now - 1 if state is None else min(now, state.last_preserved_timestamp)
        )
        # Those that may be deleted, oldest first. One with no time was not saved by a manager.
        self._times: dict[str, Any] = {}
        if state is not None:
            paths, times = state.all_model_checkpoint_paths, state.all_model_checkpoint_timestamps
            for path, saved_at in zip(paths, times, strict=False):
                if min(saved_at, now) > self._last_preserved:
                    self._times[path] = min(saved_at, now)

    @property
    def checkpoint(self) -> Checkpoint:
        return self._checkpoint

    @property
    def directory(self) -> str:
        return self._directory

    @property
    def checkpoint_interval(self) -> int | None:
        return self._interval

    @property
    def latest_checkpoint(self) -> str | None:
        return self._latest

    @property
    def checkpoints(self) -> list[str]:
        """The prefixes that the manager may still delete, oldest first."""
        return list(self._times)

    def save(
        self,
        checkpoint_number: Any = None,
        check_interval: bool = True,
        options: CheckpointOptions | None = None,
    ) -> str | None:
        """Returns the new checkpoint's prefix, or None if the interval has not passed."""
        step = None if self._interval is None else int(self._step_counter)
        if step is not None and self._last_step is not None and self._interval is not None:
            is_early = check_interval and step < self._last_step + self._interval
            if is_early or step == self._last_step:
                return None
        path = self._checkpoint._write_numbered(self._prefix, checkpoint_number, options)
        self._latest, self._last_step = path, step
        self._times.pop(path, None)
        self._times[path] = time.time()
        expired = self._take_expired()
        # The list never names a checkpoint that is gone.
        write_state(self._directory, self._times, self._last_preserved)
        for prefix in expired:
            _delete(prefix)
        return path

    def _take_expired(self) -> list[str]:
        expired = []
        while self._max_to_keep is not None and len(self._times) > self._max_to_keep:
            path = next(iter(self._times))
            saved_at, hours = self._times.pop(path), self._hours_between_kept
            if hours and saved_at - hours * 3600 >= self._last_preserved:
                self._last_preserved = saved_at
            else:
                expired.append(path)
        return expired

    def restore_or_initialize(self) -> str | None:
        """Restores the latest checkpoint and returns its prefix; with none, calls `init_fn`."""
        if self._latest is not None:
            self._checkpoint.restore(self._latest)
            if self._interval is not None:
                self._last_step = int(self._step_counter)
        elif self._init_fn is not None:
            self._init_fn()
        return self._latest

    def sync(self) -> None:
        """Has no effect, since a save has ended when it returns."""


def _delete(prefix: str) -> None:
    directory, name = os.path.split(prefix)
    if not is_chief() or not _core.is_directory(os.fsencode(directory or ".")):
        return
    own = re.compile(re.escape(name) + r"\.(index|data-\d{5}-of-\d{5})")
    # The index goes first, so that half a checkpoint is never taken for a whole one.
    for entry in sorted(filter(own.fullmatch, gfile.listdir(directory or ".")), reverse=True):
        gfile.remove(os.path.join(directory, entry))
