"""An open file on any filesystem."""

from __future__ import annotations

import codecs
import os
from typing import Any, TypeAlias

from tfcore import _core, errors

PathLike: TypeAlias = "str | bytes | os.PathLike[str] | os.PathLike[bytes]"

_READ_AHEAD = 1 << 19
_MODES = ("r", "w", "a", "r+", "w+", "a+")


class GFile:
    """A file that is opened when it is first read or written.

    It gives `str`, or `bytes` if the mode has a "b", and takes either. Counts and positions
    are in bytes.
    """

    _writer: _core._Writer | None = None

    def __init__(self, name: PathLike, mode: str = "r", encoding: str = "utf-8") -> None:
        if mode.replace("b", "") not in _MODES:
            raise errors.InvalidArgumentError(
                None, None, f"mode must be one of {', '.join(_MODES)}, not {mode!r}"
            )
        self._name = name
        self._path = os.fsencode(name)
        self._mode = mode
        self._encoding = encoding
        self._can_read = "r" in mode or "+" in mode
        self._can_write = "r" not in mode or "+" in mode
        self._reader: _core._Reader | None = None
        self._position = 0
        # Bytes of the file, and where the first of them is.
        self._buffer = b""
        self._buffer_start = 0
        self._is_closed = False

    @property
    def name(self) -> PathLike:
        return self._name

    @property
    def mode(self) -> str:
        return self._mode

    @property
    def closed(self) -> bool:
        return self._is_closed

    def readable(self) -> bool:
        return self._can_read

    def writable(self) -> bool:
        return self._can_write

    def seekable(self) -> bool:
        return True

    def size(self) -> int:
        if self._writer is not None:
            return _core.file_tell(self._writer)
        return stat_of(self._path)[0]

    def read(self, n: int | None = -1) -> Any:
        """Up to `n` bytes, or all that is left. Text is read on to the end of a character."""
        reader = self._open_reader()
        if n is None or n < 0:
            data = self._take(max(_core.file_size(reader) - self._position, 0))
            while more := self._take(_READ_AHEAD):
                data += more
            return self._decode(data)
        if n > _READ_AHEAD:
            n = min(n, max(_core.file_size(reader) - self._position, _READ_AHEAD))
        data = self._take(n)
        if "b" in self._mode:
            return data
        decoder = codecs.getincrementaldecoder(self._encoding)()
        text = decoder.decode(data)
        while decoder.getstate()[0]:
            data = self._take(1)
            text += decoder.decode(data, final=not data)
        return text

    def readline(self, size: int | None = -1) -> Any:
        """The next line with its end, which in text is never CRLF. Empty at the end of the file."""
        self._open_reader()
        limit = float("inf") if size is None or size < 0 else size
        line = b""
        while len(line) < limit and not line.endswith(b"\n"):
            start = self._fill()
            end = self._buffer.find(b"\n", start) + 1 or len(self._buffer)
            if end == start:
                break
            line += self._take(int(min(end - start, limit - len(line))))
        if "b" not in self._mode and line.endswith(b"\r\n"):
            line = line[:-2] + b"\n"
        return self._decode(line)

    def readlines(self) -> list[Any]:
        return list(self)

    def __iter__(self) -> GFile:
        return self

    def __next__(self) -> Any:
        line = self.readline()
        if not line:
            raise StopIteration
        return line

    def next(self) -> Any:
        return self.__next__()

    def seek(self, offset: int | None = None, whence: int = 0, position: int | None = None) -> None:
        """Moves the position of reading. `position` is an old name of `offset`."""
        if offset is not None and position is not None:
            raise TypeError("seek() takes offset or position, not both.")
        target = position if offset is None else offset
        if target is None:
            raise TypeError("seek() needs an offset.")
        reader = self._open_reader()
        if whence == os.SEEK_CUR:
            target += self._position
        elif whence == os.SEEK_END:
            target += self.size()
        elif whence != os.SEEK_SET:
            raise errors.InvalidArgumentError(None, None, f"whence must be 0, 1 or 2, not {whence}")
        if target < 0:
            raise errors.InvalidArgumentError(None, None, f"cannot seek to position {target}")
        if target > _core.file_size(reader) and target > self.size():
            message = f"{os.fsdecode(self._path)} ends before position {target}"
            raise errors.OutOfRangeError(None, None, message)
        self._position = target

    def tell(self) -> int:
        if self._can_read and (self._reader is not None or self._writer is None):
            self._open_reader()
            return self._position
        return _core.file_tell(self._open_writer())

    def write(self, file_content: str | bytes | bytearray | memoryview) -> None:
        """Adds to the end of the file."""
        if isinstance(file_content, str):
            data = file_content.encode(self._encoding)
        else:
            data = file_content if type(file_content) is bytes else bytes(memoryview(file_content))
        _core.file_append(self._open_writer(), data)

    def flush(self) -> None:
        if self._writer is not None:
            _core.file_flush(self._writer)

    def close(self) -> None:
        """Reports any failure to write. An upload appears now."""
        writer, self._writer = self._writer, None
        self._reader, self._buffer, self._position = None, b"", 0
        self._is_closed = True
        if writer is not None:
            _core.file_close(writer)

    def __enter__(self) -> GFile:
        return self

    def __exit__(self, kind: type[BaseException] | None, value: object, traceback: object) -> None:
        if kind is not None and self._is_upload():
            self._writer = None
        self.close()

    def __del__(self) -> None:
        if self._writer is not None:
            self.close()

    def _is_upload(self) -> bool:
        scheme, mark, _ = self._path.partition(b"://")
        return bool(mark) and scheme != b"ram" and scheme not in _core.file_schemes()

    def _refuse(self, action: str) -> errors.OpError:
        name = os.fsdecode(self._path)
        return errors.PermissionDeniedError(None, None, f"{name} isn't open for {action}")

    def _open_reader(self) -> _core._Reader:
        if not self._can_read:
            raise self._refuse("reading")
        self.flush()
        if self._reader is None:
            self._reader = _core.file_open_reader(self._path)
            self._is_closed = False
        return self._reader

    def _open_writer(self) -> _core._Writer:
        if self._writer is None:
            if not self._can_write:
                raise self._refuse("writing")
            self._writer = _core.file_open_writer(self._path, "a" in self._mode)
            self._buffer = b""
            self._is_closed = False
        return self._writer

    def _fill(self) -> int:
        """Makes the buffer hold the next byte, if there is one, and returns its index."""
        start = self._position - self._buffer_start
        if 0 <= start < len(self._buffer):
            return start
        self._buffer = _core.file_read(self._open_reader(), self._position, _READ_AHEAD)
        self._buffer_start = self._position
        return 0

    def _take(self, count: int) -> bytes:
        if count > _READ_AHEAD:
            data = _core.file_read(self._open_reader(), self._position, count)
            self._position += len(data)
            return data
        data = b""
        while len(data) < count:
            start = self._fill()
            piece = self._buffer[start : start + count - len(data)]
            if not piece:
                break
            self._position += len(piece)
            data += piece
        return data

    def _decode(self, data: bytes) -> str | bytes:
        return data if "b" in self._mode else data.decode(self._encoding)


def stat_of(path: bytes) -> tuple[int, bool, int]:
    """The size, whether it is a directory, and the time of change."""
    status = _core.file_stat(path)
    if status is None:
        raise errors.NotFoundError(None, None, f"{os.fsdecode(path)}: No such file or directory")
    return status
