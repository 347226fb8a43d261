"""One plugin's way in: read, tried in a child process, then trusted."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tfcore._plugins import _binding, _reading, _verdicts
from tfcore._plugins._records import Item, PluginError, split_items
from tfcore._plugins._verdicts import FAILED, HUNG, PASSED, UNTRIED

if TYPE_CHECKING:
    from tfcore._plugins._trial import Trial


class Plugin:
    """Making one reads the file, and raises PluginError or NotOurs."""

    def __init__(self, path: str, is_meant: bool, is_named: bool = False) -> None:
        self.path = path
        self.is_python = path.endswith(".py") and not is_named
        self.elf = None
        if self.is_python:
            from tfcore._plugins import _python

            _python.read(path, is_meant)
        else:
            self.elf = _reading.read_library(path, is_meant, is_named)
        self._verdict = _verdicts.Verdict(path)
        self.outcome = UNTRIED
        #: What it registered in its trial.
        self.items: list[Item] = []
        self.failure: PluginError | None = None
        #: The end of what it printed in its trial.
        self.output = b""

    @property
    def needs_our_state(self) -> bool:
        """Whether to try it in a fork, once the plugins before it have started."""
        return self.is_python or self._verdict.was_fatal

    def recall(self) -> bool:
        """Takes the cached verdict, if there is one."""
        self.outcome, self.items = self._verdict.recall() or (UNTRIED, [])
        if self.outcome == HUNG:
            from tfcore._plugins import _diagnosis

            self.failure = _diagnosis.hung()
        return self.outcome != UNTRIED

    def judge(self, trial: Trial) -> None:
        from tfcore._plugins import _child, _diagnosis

        if not trial.has_begun:
            return
        code, text = trial.result or (0, b"")
        self.output, self.outcome = trial.output, FAILED
        if code and self.is_python:
            reason, _, remedy = text.decode(errors="replace").partition("\0")
            self.failure = PluginError(reason, remedy, code)
        elif code:
            self.failure = _diagnosis.of_error(code, text, self.elf)
        elif trial.timed_out:
            self.outcome, self.failure = HUNG, _diagnosis.hung()
        elif trial.result is None or trial.exit_status:
            self.failure = _diagnosis.of_death(trial)
        else:
            self.outcome = PASSED
        items = split_items(text) if self.outcome == PASSED else []
        self.items = [item for item in items if item[0] != _child.LIBRARY]
        libraries = [name for kind, name in items if kind == _child.LIBRARY]
        self._verdict.store(self.outcome, self.items, libraries)

    def start(self) -> list[Item]:
        """Runs the plugin in this process, and returns what it registered."""
        if self.failure:
            raise self.failure
        if self.is_python:
            from tfcore._plugins import _python

            with self._verdict.relied_on():
                return _python.start(self.path)
        with self._verdict.relied_on():
            code, text = _binding.Opening().load(self.path, self.elf)
        if code:
            from tfcore._plugins import _diagnosis

            raise _diagnosis.of_error(code, text, self.elf)
        return split_items(text)


def try_afresh(plugins: Sequence[Plugin]) -> None:
    """Gives each its verdict. It stays UNTRIED only where no child process can be started."""
    if not plugins:
        return
    from tfcore._plugins import _python, _trial

    trials = [
        _trial.Trial(plugin.path, _python.start_in_trial, fork=True)
        if plugin.is_python
        else _trial.Trial(plugin.path, fork=plugin.needs_our_state)
        for plugin in plugins
    ]
    _trial.run(trials)
    again = {
        index: _trial.Trial(trial.path, fork=True)
        for index, trial in enumerate(trials)
        if _lacked_what_we_have(trial)
    }
    _trial.run(list(again.values()))
    for index, plugin in enumerate(plugins):
        plugin.judge(again.get(index, trials[index]))


def _lacked_what_we_have(trial: Trial) -> bool:
    """A program may load a plugin's libraries first, from where the system does not search."""
    from tfcore._plugins import _child, _diagnosis

    code, text = trial.result or (0, b"")
    missing = _diagnosis.missing_library(text) if code and not trial.is_fork else None
    return missing is not None and any(
        os.path.basename(file).startswith(os.fsencode(missing)) for file in _child.mapped_files()
    )
