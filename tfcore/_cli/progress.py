"""Progress on standard error, for work that turns out to be long."""

from __future__ import annotations

import sys
import time

_LONG_SECONDS = 1.0
_LONG_COUNT = 10_000
_REDRAW_SECONDS = 0.1
_BAR_WIDTH = 24


class Progress:
    """A terminal gets a bar that is redrawn; a log gets a line for each tenth of the work."""

    def __init__(self, activity: str, total: int, unit: str, quiet: bool) -> None:
        self._activity = activity
        self._total = max(total, 1)
        self._unit = unit
        self._quiet = quiet
        self._is_terminal = sys.stderr.isatty()
        self._start = time.monotonic()
        self._drawn_at: float | None = None
        self._tenths = 0

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._drawn_at is not None:
            sys.stderr.write("\r\x1b[K")

    def update(self, done: int) -> None:
        now = time.monotonic()
        if self._quiet or (now - self._start < _LONG_SECONDS and self._total < _LONG_COUNT):
            return
        if self._is_terminal:
            if self._drawn_at is None or now - self._drawn_at >= _REDRAW_SECONDS:
                self._drawn_at = now
                bar = "#" * (_BAR_WIDTH * done // self._total)
                sys.stderr.write(f"\r[{bar:{_BAR_WIDTH}}] {self._describe(done, now)}\x1b[K")
                sys.stderr.flush()
        elif 10 * done // self._total > self._tenths:
            self._tenths = 10 * done // self._total
            print(self._describe(done, now), file=sys.stderr, flush=True)

    def _describe(self, done: int, now: float) -> str:
        percent = 100 * done // self._total
        text = f"{self._activity}: {done:,} of {self._total:,} {self._unit} ({percent}%)"
        seconds_left = (now - self._start) * (self._total - done) / max(done, 1)
        return f"{text}, {seconds_left:.0f} s left" if seconds_left >= 1 else text
