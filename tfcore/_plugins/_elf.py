"""Just enough of 64-bit, little-endian ELF to vet a library without running it."""

from __future__ import annotations

import struct
from dataclasses import dataclass

_HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
_SEGMENT = struct.Struct("<IIQQQQQQ")
_DYNAMIC = struct.Struct("<qQ")
_SYMBOL = struct.Struct("<IBBHQQ")
_MAGIC = b"\x7fELF\x02\x01\x01"
_SHARED_OBJECT = 3
_PT_LOAD, _PT_DYNAMIC, _PT_GNU_STACK = 1, 2, 0x6474E551
_DT_NEEDED, _DT_HASH, _DT_STRTAB, _DT_SYMTAB, _DT_STRSZ, _DT_SYMENT = 1, 4, 5, 6, 10, 11
_DT_GNU_HASH = 0x6FFFFEF5


class ElfError(ValueError):
    """The bytes are no sound shared library. The message is a clause that says why."""


@dataclass(frozen=True)
class SharedObject:
    #: The libraries that it needs, each with the place of its name in the file.
    needed: dict[str, int]
    defined: frozenset[str]
    undefined: frozenset[str]


def machine_of(data: bytes) -> int:
    """Return the number of the CPU architecture, from the first 64 bytes or more."""
    if not data.startswith(_MAGIC[:4]):
        raise ElfError("it is not a shared library" if data else "the file is empty")
    if len(data) < _HEADER.size:
        raise ElfError("the file is truncated")
    if not data.startswith(_MAGIC):
        raise ElfError("it is built for a 32-bit or big-endian machine")
    return int(_HEADER.unpack_from(data)[2])


def parse(data: bytes) -> SharedObject:
    try:
        return _parse(data)
    except (struct.error, LookupError, StopIteration, OverflowError) as error:
        raise ElfError("the file is truncated or damaged") from error


def _parse(data: bytes) -> SharedObject:
    header = _HEADER.unpack_from(data)
    if header[1] != _SHARED_OBJECT:
        raise ElfError("it is not a shared library")
    segments = [_SEGMENT.unpack_from(data, header[5] + i * header[9]) for i in range(header[10])]
    # The system's loader maps a short file without complaint, and dies on touching the gap.
    if any(offset + size > len(data) for _, _, offset, _, _, size, _, _ in segments):
        raise ElfError("the file is truncated")

    def offset_of(address: int) -> int:
        return next(
            int(offset + address - start)
            for kind, _, offset, start, _, size, _, _ in segments
            if kind == _PT_LOAD and start <= address < start + size
        )

    _, _, offset, _, _, size, _, _ = next(s for s in segments if s[0] == _PT_DYNAMIC)
    entries = list(_DYNAMIC.iter_unpack(data[offset : offset + size]))
    tags = dict(entries)
    strings = offset_of(tags[_DT_STRTAB])

    def name_at(index: int) -> str:
        start = strings + index
        return data[start : data.find(b"\0", start)].decode(errors="replace")

    if _DT_HASH in tags:
        count = struct.unpack_from("<II", data, offset_of(tags[_DT_HASH]))[1]
    else:
        count = _count_gnu_symbols(data, offset_of(tags[_DT_GNU_HASH]))
    start = offset_of(tags[_DT_SYMTAB])
    symbols = list(_SYMBOL.iter_unpack(data[start : start + count * _SYMBOL.size]))
    return SharedObject(
        needed={name_at(value): strings + value for tag, value in entries if tag == _DT_NEEDED},
        defined=frozenset(name_at(symbol[0]) for symbol in symbols if symbol[3] != 0),
        undefined=frozenset(name_at(symbol[0]) for symbol in symbols if symbol[3] == 0),
    )


def _count_gnu_symbols(data: bytes, table: int) -> int:
    """The table has no count: the last symbol is the one that ends the last hash chain."""
    bucket_count, first_hashed, filter_words, _ = struct.unpack_from("<IIII", data, table)
    buckets = table + 16 + 8 * filter_words
    last = max(struct.unpack_from(f"<{bucket_count}I", data, buckets), default=0)
    if last < first_hashed:
        return int(first_hashed)
    chains = buckets + 4 * bucket_count
    while not data[chains + 4 * (last - first_hashed)] & 1:
        last += 1
    return int(last + 1)


def carrier(like: bytes, needed: list[bytes]) -> bytes:
    """Return a library with no code that needs the given ones, for the machine of `like`.

    Libraries loaded through it see each other's symbols, and none becomes visible to the process.
    """
    strings = b"\0" + b"".join(name + b"\0" for name in needed)
    symbols_at = _HEADER.size + 3 * _SEGMENT.size
    hash_at = symbols_at + _SYMBOL.size
    dynamic_at = hash_at + 16
    dynamic_size = (len(needed) + 6) * _DYNAMIC.size
    strings_at = dynamic_at + dynamic_size
    size = strings_at + len(strings)
    dynamic = [(_DT_NEEDED, strings.index(b"\0" + name + b"\0") + 1) for name in needed]
    dynamic += [(_DT_HASH, hash_at), (_DT_SYMTAB, symbols_at), (_DT_SYMENT, _SYMBOL.size)]
    dynamic += [(_DT_STRTAB, strings_at), (_DT_STRSZ, len(strings)), (0, 0)]
    model = _HEADER.unpack_from(like)
    read_write = 6
    layout = (0, _HEADER.size, 0, model[7], _HEADER.size, _SEGMENT.size, 3, 0, 0, 0)
    return b"".join(
        [
            _HEADER.pack(_MAGIC, _SHARED_OBJECT, model[2], 1, *layout),
            _SEGMENT.pack(_PT_LOAD, read_write, 0, 0, 0, size, size, 0x10000),
            _SEGMENT.pack(_PT_DYNAMIC, read_write, *[dynamic_at] * 3, *[dynamic_size] * 2, 8),
            _SEGMENT.pack(_PT_GNU_STACK, read_write, 0, 0, 0, 0, 0, 16),
            bytes(_SYMBOL.size),
            struct.pack("<IIII", 1, 1, 0, 0),
            *(_DYNAMIC.pack(*entry) for entry in dynamic),
            strings,
        ]
    )
