"""Replacing a file whole, on any filesystem."""

from __future__ import annotations

import os
from contextlib import suppress

from tfcore import errors
from tfcore.io import gfile


def write_atomically(path: str, contents: bytes) -> None:
    temporary = f"{path}.tmp{os.urandom(8).hex()}"
    try:
        with gfile.GFile(temporary, "wb") as file:
            file.write(contents)
        gfile.rename(temporary, path, overwrite=True)
    except BaseException:
        with suppress(errors.OpError):
            gfile.remove(temporary)
        raise
