"""The exceptions that ops raise, one for each status code."""

from typing import Any

OK = 0
CANCELLED = 1
UNKNOWN = 2
INVALID_ARGUMENT = 3
DEADLINE_EXCEEDED = 4
NOT_FOUND = 5
ALREADY_EXISTS = 6
PERMISSION_DENIED = 7
RESOURCE_EXHAUSTED = 8
FAILED_PRECONDITION = 9
ABORTED = 10
OUT_OF_RANGE = 11
UNIMPLEMENTED = 12
INTERNAL = 13
UNAVAILABLE = 14
DATA_LOSS = 15
UNAUTHENTICATED = 16


class OperatorNotAllowedInGraphError(TypeError):
    """Python needed the value of a tensor that is only a node of a graph."""


class InaccessibleTensorError(ValueError):
    """A tensor was used outside the function, branch or loop body that made it."""


class OpError(Exception):
    """The base of all failures that come from the runtime."""

    def __init__(self, node_def: Any, op: Any, message: str, error_code: int, *args: Any) -> None:
        super().__init__()
        self.node_def = node_def
        self.op = op
        self.message = message
        self.error_code = error_code
        self.experimental_payloads: dict[bytes, bytes] = args[0] if args else {}

    def __str__(self) -> str:
        return self.message

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.message!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.node_def, self.op, self.message, self.error_code)


_CLASSES: dict[int, "type[_CodedError]"] = {}


class _CodedError(OpError):
    """An error whose class fixes its code."""

    _code: int

    def __init_subclass__(cls, code: int | None = None) -> None:
        if code is not None:
            cls._code = code
            _CLASSES[code] = cls

    def __init__(self, node_def: Any, op: Any, message: str, *args: Any) -> None:
        super().__init__(node_def, op, message, self._code, *args)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.node_def, self.op, self.message)


class CancelledError(_CodedError, code=CANCELLED):
    """The work was stopped before it ended."""


class UnknownError(_CodedError, code=UNKNOWN):
    """A failure that fits no other code."""


class InvalidArgumentError(_CodedError, code=INVALID_ARGUMENT):
    """An input or attribute has a dtype, shape or value that the op does not take."""


class DeadlineExceededError(_CodedError, code=DEADLINE_EXCEEDED):
    """Time ran out."""


class NotFoundError(_CodedError, code=NOT_FOUND):
    """A file, op, kernel or other named thing is missing."""


class AlreadyExistsError(_CodedError, code=ALREADY_EXISTS):
    """The name of something to be made is taken."""


class PermissionDeniedError(_CodedError, code=PERMISSION_DENIED):
    """The system refused access."""


class ResourceExhaustedError(_CodedError, code=RESOURCE_EXHAUSTED):
    """Memory, disk space or a quota ran out."""


class FailedPreconditionError(_CodedError, code=FAILED_PRECONDITION):
    """Something had to happen first, such as giving a variable its value."""


class AbortedError(_CodedError, code=ABORTED):
    """Other work got in the way."""


class OutOfRangeError(_CodedError, code=OUT_OF_RANGE):
    """A read went past the end of its input."""


class UnimplementedError(_CodedError, code=UNIMPLEMENTED):
    """The request is valid, but tfcore cannot do it."""


class InternalError(_CodedError, code=INTERNAL):
    """A fault in tfcore itself."""


class UnavailableError(_CodedError, code=UNAVAILABLE):
    """A service cannot be reached for now."""


class DataLossError(_CodedError, code=DATA_LOSS):
    """A file is damaged or cut short."""


class UnauthenticatedError(_CodedError, code=UNAUTHENTICATED):
    """Credentials are missing or wrong."""


def _from_code(code: int, message: str) -> OpError:
    return _CLASSES.get(code, UnknownError)(None, None, message)


def _from_runtime(code: int, message: str) -> BaseException:
    """The exception for a C++ `Error`. The extension module calls this."""
    if code == CANCELLED:
        from threading import get_ident

        from tfcore import _core

        # Pipelines are cancelled at exit. This ends a daemon thread that reads one without a word.
        if _core.exiting_thread not in (None, get_ident()):
            return SystemExit()
    return _from_code(code, message)
