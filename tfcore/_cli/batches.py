"""Runs a long input a few rows at a time, which bounds memory and lets progress be shown."""

from __future__ import annotations

import contextlib

import numpy as np

from tfcore import errors
from tfcore._cli.common import Array, UserError
from tfcore._cli.difference import Tolerance, find_difference
from tfcore._cli.model import Model, Signature
from tfcore._cli.progress import Progress
from tfcore._session import Session

_DEFAULT_BATCH_SIZE = 32
# Wide enough for kernels that round differently at different batch sizes.
_ROUNDING = Tolerance(rtol=1e-4, atol=1e-9)

Arrays = dict[str, Array]


class _NotRowByRowError(Exception):
    """An output does not have one row for each row of the input."""


def evaluate(session: Session, signature: Signature, feeds: Arrays) -> Arrays:
    values, _ = session.run(([p.tensor for p in signature.outputs], signature.effects), feeds)
    return {
        port.name: np.asarray(value, object if isinstance(value, bytes) else None)
        for port, value in zip(signature.outputs, values, strict=True)
    }


def run_model(
    model: Model, signature: Signature, feeds: Arrays, batch_size: int | None, quiet: bool
) -> Arrays:
    """With no `batch_size`, it splits the input only if the model treats each row by itself."""
    batches = _Batches(model.open_session(), signature, feeds)
    if batch_size:
        if batches.length is None:
            raise UserError("--batch-size needs inputs with a free first axis, all of one length.")
        try:
            return batches.run(batch_size, quiet)
        except _NotRowByRowError as error:
            raise UserError(f"--batch-size cannot be used: {error}.") from None
    if batch_size == 0 or (batches.length or 0) <= _DEFAULT_BATCH_SIZE:
        return evaluate(batches.session, signature, feeds)

    if batches.are_rows_independent():
        with contextlib.suppress(_NotRowByRowError):
            return batches.run(_DEFAULT_BATCH_SIZE, quiet)
    batches.session.close()
    # A new session, because the trial runs may have changed variables.
    return evaluate(model.open_session(), signature, feeds)


class _Batches:
    def __init__(self, session: Session, signature: Signature, feeds: Arrays) -> None:
        self.session = session
        self._signature = signature
        self._feeds = feeds
        declared = {port.tensor: port.dims for port in signature.inputs}
        self._split = [
            tensor
            for tensor, value in feeds.items()
            if value.ndim and ((dims := declared.get(tensor)) is None or dims[0] is None)
        ]
        lengths = {len(feeds[tensor]) for tensor in self._split}
        #: The number of rows, or None if the inputs do not share one.
        self.length = lengths.pop() if len(lengths) == 1 else None

    def _run_rows(self, begin: int, end: int) -> Arrays:
        rows = {tensor: self._feeds[tensor][begin:end] for tensor in self._split}
        outputs = evaluate(self.session, self._signature, self._feeds | rows)
        for name, value in outputs.items():
            if value.shape[:1] != (end - begin,):
                raise _NotRowByRowError(f"output '{name}' does not have a row for each input row")
        return outputs

    def are_rows_independent(self) -> bool:
        """Whether rows of the first and last batch give the same answers when they run alone."""
        size = _DEFAULT_BATCH_SIZE
        try:
            for begin in (0, (self.length or 0) - size):
                together = self._run_rows(begin, begin + size)
                for row in (0, size // 2, size - 1):
                    alone = self._run_rows(begin + row, begin + row + 1)
                    for name, value in alone.items():
                        if find_difference(value, together[name][row : row + 1], _ROUNDING):
                            return False
        except (_NotRowByRowError, errors.OpError, ValueError):
            return False
        return True

    def run(self, size: int, quiet: bool) -> Arrays:
        length = self.length or 0
        parts = []
        with Progress("running", length, "rows", quiet) as progress:
            for begin in range(0, max(length, 1), size):
                end = min(begin + size, length)
                parts.append(self._run_rows(begin, end))
                progress.update(end)
        for name in parts[0]:
            if len({part[name].shape[1:] for part in parts}) > 1:
                raise _NotRowByRowError(f"the rows of output '{name}' vary in shape")
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
