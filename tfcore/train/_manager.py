"""Keeping the newest checkpoints of a folder."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tfcore import _core, errors
from tfcore._distribution import is_chief
from tfcore._protos import FilePath
from tfcore.io import gfile
from tfcore.train._checkpoint import Checkpoint, CheckpointOptions
from tfcore.train._checkpoints import read_state
from tfcore.train._state_file import name_within, write_state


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

        now, state = time.time(), read_state(self._directory)
        self._latest: str | None = None if state is None else state.model_checkpoint_path
        self._last_preserved = (
            now - 1 if state is None else min(now, state.last_preserved_timestamp)
        )
        # Those that may be deleted, oldest first. One with no time was not saved by a manager.
        self._times: dict[str, Any] = {}
        if state is not None:
            paths, times = state.all_model_checkpoint_paths, state.all_model_checkpoint_timestamps
            for path, saved_at in zip(paths, times, strict=False):
                # A folder that was copied may list the original's checkpoints.
                name = name_within(self._directory, path)
                is_own = name or name_within(os.path.dirname(self._prefix), path)
                if is_own and min(saved_at, now) > self._last_preserved:
                    self._times[os.path.join(self._directory, name or path)] = min(saved_at, now)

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
        # Another spelling of the same prefix must not stay on the list, to be deleted.
        name = name_within(self._directory, path) or path
        times = {
            old: saved_at
            for old, saved_at in self._times.items()
            if (name_within(self._directory, old) or old) != name
        }
        times[path] = time.time()
        expired, last_preserved = self._take_expired(times)
        # The list never names a checkpoint that is gone.
        write_state(self._directory, times, last_preserved)
        self._times, self._last_preserved = times, last_preserved
        self._latest, self._last_step = path, step
        for prefix in expired:
            _delete(prefix)
        return path

    def _take_expired(self, times: dict[str, Any]) -> tuple[list[str], float]:
        """The prefixes to delete, and the time of the last one that is kept for good."""
        expired, last_preserved = [], self._last_preserved
        while self._max_to_keep is not None and len(times) > self._max_to_keep:
            path = next(iter(times))
            saved_at, hours = times.pop(path), self._hours_between_kept
            if hours and saved_at - hours * 3600 >= last_preserved:
                last_preserved = saved_at
            else:
                expired.append(path)
        return expired, last_preserved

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
        with suppress(errors.NotFoundError):
            gfile.remove(os.path.join(directory, entry))
