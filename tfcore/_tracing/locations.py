"""Where in the user's code something happened."""

from __future__ import annotations

import contextlib
import linecache
import os
import sys
from types import FrameType
from typing import NamedTuple

from tfcore import errors

_LIBRARY = (os.path.dirname(os.path.dirname(__file__)) + os.sep, contextlib.__file__)
_HEADING = "\n\nRaised in user code:\n"
#: The functions that source conversion makes of blocks have names that start with this.
BLOCK_PREFIX = "_tf_"


class Location(NamedTuple):
    file: str
    line: int
    function: str

    def __str__(self) -> str:
        place = f'  File "{self.file}", line {self.line}'
        if not self.function.startswith(BLOCK_PREFIX):
            place += f", in {self.function}"
        text = linecache.getline(self.file, self.line).strip()
        return f"{place}\n    {text}" if text else place


def user_location() -> Location | None:
    """The innermost caller that is not part of tfcore."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_code.co_filename.startswith(_LIBRARY):
        frame = frame.f_back
    if frame is None:
        return None
    return Location(frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name)


def name_user_line(error: Exception) -> None:
    """Adds the user's innermost line to the message of an error that tfcore raised in a trace."""
    location, traceback, is_ours = None, error.__traceback__, False
    while traceback is not None:
        code = traceback.tb_frame.f_code
        is_ours = code.co_filename.startswith(_LIBRARY)
        if not is_ours:
            location = Location(code.co_filename, traceback.tb_lineno, code.co_name)
        traceback = traceback.tb_next
    if location is None or not is_ours or _HEADING in str(error):
        return
    if isinstance(error, errors.OpError):
        error.message += f"{_HEADING}{location}"
    elif error.args == (str(error),):
        error.args = (f"{error}{_HEADING}{location}",)
