"""Runs the same job in tfcore and, in another process, in TensorFlow."""

from __future__ import annotations

import os
import pickle
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tfcore
from tfcore._cli.common import Array, UserError
from tfcore._cli.compare import worker


class Runtimes:
    """Holds what all runs of one comparison share. `folder` is for its files."""

    def __init__(self, python: str, folder: Path, tags: list[str], feeds: dict[str, Array]) -> None:
        self.folder = folder
        self.tensorflow_version = ""
        self._python = python
        self._tags = tags
        self._feeds = {tensor: worker.pack(value) for tensor, value in feeds.items()}

    def _job(self, model: Path, fetches: list[str]) -> dict[str, Any]:
        path = str(model.absolute())
        return {"model": path, "tags": self._tags, "feeds": self._feeds, "fetches": fetches}

    def run_tfcore(self, model: Path, fetches: list[str]) -> Iterator[Array]:
        values = worker.evaluate(tfcore, self._job(model, fetches))
        return (worker.unpack(worker.pack(value)) for value in values)

    def run_tensorflow(self, model: Path, fetches: list[str]) -> Iterator[Array]:
        """Yields one value at a time, since all of a large model's would double the memory used."""
        job, results = self.folder / "job", self.folder / "results"
        job.write_bytes(pickle.dumps(self._job(model, fetches), protocol=4))
        # A copy, so that the script's neighbours in our package cannot shadow other modules.
        script = shutil.copy(worker.__file__, self.folder)
        environment = {"TF_CPP_MIN_LOG_LEVEL": "3", "CUDA_VISIBLE_DEVICES": "-1", **os.environ}
        try:
            process = subprocess.run(
                [self._python, script, job, results],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                env=environment,
            )
        except OSError as error:
            raise UserError(f"cannot start the Python {self._python}: {error.strerror}.") from None
        if process.returncode or not results.exists():
            raise UserError(self._explain_exit(process.returncode, process.stderr))
        with results.open("rb") as file:
            self.tensorflow_version, failure = pickle.load(file)
            if failure is not None:
                raise UserError(
                    f"TensorFlow cannot run the model: {' '.join(failure.split()):.600}"
                )
            for _ in fetches:
                yield worker.unpack(pickle.load(file))

    def _explain_exit(self, status: int, stderr: str) -> str:
        last_line = (stderr.strip().splitlines() or ["no message"])[-1]
        if status == worker.EXIT_NO_TENSORFLOW or "No module named 'numpy'" in last_line:
            return (
                f"{self._python} cannot import TensorFlow ({last_line}). Run "
                "`pip install tensorflow-cpu`, or name a Python that has it with --python."
            )
        return f"{self._python} ended with status {status} while running TensorFlow: {last_line}"
