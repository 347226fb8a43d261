"""Writes a copy of a library with another dynamic section."""

from __future__ import annotations

import os

from tfcore._plugins._elf import (
    DYNAMIC,
    HEADER,
    PT_DYNAMIC,
    PT_LOAD,
    PT_PHDR,
    SEGMENT,
    SYMBOL,
    SharedObject,
)

_PAGE = os.sysconf("SC_PAGESIZE")
_READ_WRITE = 6
_LOCAL_FUNCTION, _ABSOLUTE = 0x02, 0xFFF1
# A GNU "unique" symbol would be shared with the original, if TensorFlow loads that too.
_UNIQUE_TO_WEAK = bytes(0x20 | info & 15 if info >> 4 == 10 else info for info in range(256))


def _round_up(value: int) -> int:
    return -(-value // _PAGE) * _PAGE


def write_copy(
    source: str,
    elf: SharedObject,
    target: int,
    *,
    dynamic: list[tuple[int, int | bytes]],
    renamed: dict[int, bytes],
    bound: dict[int, int],
) -> None:
    """Copy `source` into the descriptor `target`.

    `dynamic` may hold new strings. `renamed` overwrites strings, by index, with shorter ones.
    `bound` gives undefined symbols, by number, an address that the system's loader takes as it is.
    """
    with open(source, "rb", buffering=0) as file:
        copied = 0
        while copied < elf.mapped_size:
            count = os.sendfile(target, file.fileno(), copied, elf.mapped_size - copied)
            if count == 0:
                raise OSError(0, "the file shrank while it was read")
            copied += count
    for index, name in renamed.items():
        _write(target, name + b"\0", elf.strings_offset + index)
    symbols = bytearray(elf.symbols)
    symbols[4 :: SYMBOL.size] = symbols[4 :: SYMBOL.size].translate(_UNIQUE_TO_WEAK)
    for number, address in bound.items():
        index = SYMBOL.unpack_from(symbols, number * SYMBOL.size)[0]
        fields = (index, _LOCAL_FUNCTION, 0, _ABSOLUTE, address, 0)
        SYMBOL.pack_into(symbols, number * SYMBOL.size, *fields)
    if symbols != elf.symbols:
        _write(target, bytes(symbols), elf.symbols_offset)
    _append_segment(elf, target, dynamic)


def _append_segment(elf: SharedObject, target: int, dynamic: list[tuple[int, int | bytes]]) -> None:
    """It holds the table of segments, the dynamic section and the new strings, in that order."""
    offset = _round_up(elf.mapped_size)
    address = _round_up(max(s[3] + s[6] for s in elf.segments if s[0] == PT_LOAD))
    table_size = (len(elf.segments) + 1) * SEGMENT.size
    dynamic_size = (len(dynamic) + 1) * DYNAMIC.size
    first_string = address + table_size + dynamic_size - elf.strings_address
    entries, strings = b"", b""
    for tag, value in [*dynamic, (0, 0)]:
        if isinstance(value, bytes):
            entries += DYNAMIC.pack(tag, first_string + len(strings))
            strings += value + b"\0"
        else:
            entries += DYNAMIC.pack(tag, value)

    def segment(kind: int, start: int, size: int, alignment: int) -> bytes:
        place = address + start
        return SEGMENT.pack(kind, _READ_WRITE, offset + start, place, place, size, size, alignment)

    moved = {
        PT_PHDR: segment(PT_PHDR, 0, table_size, 8),
        PT_DYNAMIC: segment(PT_DYNAMIC, table_size, dynamic_size, 8),
    }
    table = b"".join(moved.get(old[0]) or SEGMENT.pack(*old) for old in elf.segments)
    table += segment(PT_LOAD, 0, table_size + dynamic_size + len(strings), _PAGE)
    _write(target, table + entries + strings, offset)
    header = list(elf.header)
    header[5], header[10] = offset, len(elf.segments) + 1
    header[6] = header[12] = header[13] = 0  # The sections were not copied.
    _write(target, HEADER.pack(*header), 0)


def _write(target: int, data: bytes, offset: int) -> None:
    while data:
        count = os.pwrite(target, data, offset)
        data, offset = data[count:], offset + count
