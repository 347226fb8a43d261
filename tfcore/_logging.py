"""The package's logger."""

from __future__ import annotations

import logging


def get_logger() -> logging.Logger:
    """The logger named "tfcore"."""
    return logging.getLogger("tfcore")
