"""Writing TFRecord files."""

from __future__ import annotations

import zlib
from dataclasses import dataclass

from tfcore import _core, errors
from tfcore.io._file import GFile, PathLike


@dataclass
class TFRecordOptions:
    """`compression_type` is "", "ZLIB" or "GZIP". The sizes of buffers and the flush mode are
    not used, and the rest are zlib's settings."""

    compression_type: str | None = None
    flush_mode: int | None = None
    input_buffer_size: int | None = None
    output_buffer_size: int | None = None
    window_bits: int | None = None
    compression_level: int | None = None
    compression_method: int | None = None
    mem_level: int | None = None
    compression_strategy: int | None = None

    def __post_init__(self) -> None:
        if self.compression_type not in (None, "", "ZLIB", "GZIP"):
            raise ValueError(
                f"compression_type must be '', 'ZLIB' or 'GZIP', not {self.compression_type!r}."
            )


def _compressor(options: TFRecordOptions) -> zlib._Compress | None:
    if not options.compression_type:
        return None
    bits = options.window_bits or zlib.MAX_WBITS
    return zlib.compressobj(
        -1 if options.compression_level is None else options.compression_level,
        options.compression_method or zlib.DEFLATED,
        bits | 16 if options.compression_type == "GZIP" else bits,
        options.mem_level or 9,
        options.compression_strategy or zlib.Z_DEFAULT_STRATEGY,
    )


def _with_checksum(data: bytes) -> bytes:
    return data + _core.masked_crc32c(data).to_bytes(4, "little")


class TFRecordWriter:
    """Writes records, which are strings, to a new file. `options` may be a compression type."""

    _file: GFile | None = None

    def __init__(self, path: PathLike, options: TFRecordOptions | str | None = None) -> None:
        if not isinstance(options, TFRecordOptions):
            options = TFRecordOptions(options)
        self._compressor = _compressor(options)
        file = GFile(path, "wb")
        file.write(b"")
        self._file = file

    def _open_file(self) -> GFile:
        if self._file is None:
            raise errors.FailedPreconditionError(None, None, "Writer is closed.")
        return self._file

    def write(self, record: bytes | str) -> None:
        file = self._open_file()
        data = record.encode() if isinstance(record, str) else bytes(memoryview(record))
        framed = _with_checksum(len(data).to_bytes(8, "little")) + _with_checksum(data)
        file.write(self._compressor.compress(framed) if self._compressor else framed)

    def flush(self) -> None:
        file = self._open_file()
        if self._compressor:
            file.write(self._compressor.flush(zlib.Z_SYNC_FLUSH))
        file.flush()

    def close(self) -> None:
        self.__exit__(None, None, None)

    def __enter__(self) -> TFRecordWriter:
        return self

    def __exit__(self, kind: type[BaseException] | None, value: object, traceback: object) -> None:
        file, self._file = self._file, None
        if file is None:
            return
        if self._compressor:
            file.write(self._compressor.flush())
        file.__exit__(kind, value, traceback)

    def __del__(self) -> None:
        self.close()
