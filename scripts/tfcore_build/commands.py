"""Running other programs."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from .project import BuildError

Command = Sequence[str | Path]


def clean_environment() -> dict[str, str]:
    """Return ours, less what would let a child Python see our packages."""
    hidden = ("PYTHONPATH", "PYTHONHOME", "PIP_PREFIX", "PIP_TARGET", "PIP_USER")
    return {name: value for name, value in os.environ.items() if name not in hidden}


def run(
    command: Command,
    failure: str,
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> str:
    """Return the command's output. If it fails, raise `failure` with the end of what it said."""
    try:
        result = subprocess.run(
            command,
            env={**clean_environment(), **(env or {})},
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise BuildError(f"{failure}\n  {command[0]}: {error.strerror}") from None
    if result.returncode != 0:
        said = (result.stdout + result.stderr).strip() or f"exit status {result.returncode}"
        raise BuildError("\n  ".join([failure, *said.splitlines()[-15:]]))
    return result.stdout
