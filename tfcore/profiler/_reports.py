"""Turns an XSpace into a table of ops and a trace in Chrome's format, which Perfetto opens."""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from tfcore import _protos

_HOST_PLANE = "/host:CPU"
# The stat that tells an op's event from a user's span.
_OP_STAT = "op"


class Event(NamedTuple):
    """Times are in microseconds, from the start of the profile."""

    plane: str
    line: str
    name: str
    start: float
    duration: float
    stats: dict[str, Any]


class OpTime(NamedTuple):
    name: str
    calls: int
    microseconds: float


def read_events(space: bytes) -> list[Event]:
    return [e for plane in _protos.decode("Timeline", space).planes for e in _events_of(plane)]


def _events_of(plane: Any) -> Iterator[Event]:
    event_names = {key: value.name for key, value in plane.events.items()}
    stat_names = {key: value.name for key, value in plane.stats.items()}

    def value_of(stat: Any) -> Any:
        if stat.real is not None:
            return stat.real if math.isfinite(stat.real) else str(stat.real)
        known = (value for value in (stat.natural, stat.whole, stat.text) if value is not None)
        return next(known, stat_names.get(stat.reference))

    for line in plane.lines:
        for event in line.events:
            yield Event(
                plane.name,
                line.name,
                event_names.get(event.id, ""),
                line.start_ns / 1e3 + event.offset_ps / 1e6,
                event.duration_ps / 1e6,
                {stat_names.get(stat.id, ""): value_of(stat) for stat in event.stats},
            )


def op_times(events: Iterable[Event], *, by_node: bool = False) -> list[OpTime]:
    """The host's time in each op, longest first. An op's time leaves out the ops that it calls."""
    calls: dict[str, int] = defaultdict(int)
    totals: dict[str, float] = defaultdict(float)
    callers: list[tuple[Event, str]] = []
    ops = (event for event in events if event.plane == _HOST_PLANE and _OP_STAT in event.stats)
    for event in sorted(ops, key=lambda event: (event.line, event.start, -event.duration)):
        while callers and not _holds(callers[-1][0], event):
            callers.pop()
        if callers:
            totals[callers[-1][1]] -= event.duration
        name = event.name if by_node else event.stats[_OP_STAT]
        calls[name] += 1
        totals[name] += event.duration
        callers.append((event, name))
    rows = [OpTime(name, calls[name], total) for name, total in totals.items()]
    return sorted(rows, key=lambda row: -row.microseconds)


def _holds(outer: Event, inner: Event) -> bool:
    middle = inner.start + inner.duration / 2
    return outer.line == inner.line and middle < outer.start + outer.duration


def format_op_times(rows: list[OpTime], *, runs: int = 1, limit: int | None = None) -> str:
    """A table of what one of the `runs` took."""
    total = sum(row.microseconds for row in rows) or 1.0
    if limit is not None and len(rows) > limit + 1:
        rest = rows[limit:]
        calls, time = sum(row.calls for row in rest), sum(row.microseconds for row in rest)
        rows = [*rows[:limit], OpTime(f"({len(rest)} others)", calls, time)]
    lines = [f"{'ms':>10} {'share':>6} {'calls':>8}  op"]
    lines += [
        f"{row.microseconds / runs / 1e3:10.3f} {row.microseconds / total:6.1%} "
        f"{row.calls / runs:8.7g}  {row.name}"
        for row in rows
    ]
    return "\n".join(lines) + "\n"


def chrome_trace(events: Iterable[Event]) -> bytes:
    """Each plane is a process, and each line a thread."""
    processes: dict[str, int] = {}
    threads: dict[tuple[int, str], int] = {}
    records: list[dict[str, Any]] = []
    for event in events:
        pid = processes.setdefault(event.plane, len(processes) + 1)
        tid = threads.setdefault((pid, event.line), len(threads) + 1)
        timing = {"ph": "X", "ts": round(event.start, 3), "dur": round(event.duration, 3)}
        records.append({"name": event.name, "pid": pid, "tid": tid, "args": event.stats} | timing)
    names = [("process_name", pid, 0, name) for name, pid in processes.items()]
    names += [("thread_name", pid, tid, name) for (pid, name), tid in threads.items()]
    records += [
        {"name": kind, "ph": "M", "pid": pid, "tid": tid, "args": {"name": name}}
        for kind, pid, tid, name in names
    ]
    return json.dumps({"traceEvents": records}, allow_nan=False).encode()
