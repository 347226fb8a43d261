"""What the runtime makes of an exception from Python code that it called."""

import traceback

from tfcore import errors

_CODES: dict[type[BaseException], int] = {
    ValueError: errors.INVALID_ARGUMENT,
    TypeError: errors.INVALID_ARGUMENT,
    StopIteration: errors.OUT_OF_RANGE,
    MemoryError: errors.RESOURCE_EXHAUSTED,
    NotImplementedError: errors.UNIMPLEMENTED,
}


def describe(exception: BaseException) -> tuple[int, bytes]:
    """A status code and a message. The extension module calls this."""
    if isinstance(exception, errors.OpError):
        code, message = exception.error_code, exception.message
    else:
        code = next(
            (c for kind, c in _CODES.items() if isinstance(exception, kind)), errors.UNKNOWN
        )
        trace = "".join(traceback.format_exception(exception))
        message = f"{type(exception).__name__}: {exception}\n{trace}"
    return code, message.encode(errors="backslashreplace")
