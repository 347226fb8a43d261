"""tfcore hides none of its own frames from tracebacks."""

from __future__ import annotations


def is_traceback_filtering_enabled() -> bool:
    """Always false."""
    return False


def disable_traceback_filtering() -> None:
    """Asks for whole tracebacks, which is what tfcore always gives."""
