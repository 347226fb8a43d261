"""Just enough of 64-bit, little-endian ELF to vet a library without running it."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator

HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
#: Kind, flags, file offset, address, physical address, size in the file, size in memory, alignment.
SEGMENT = struct.Struct("<IIQQQQQQ")
DYNAMIC = struct.Struct("<qQ")
#: Name, binding and type, visibility, section, value, size.
SYMBOL = struct.Struct("<IBBHQQ")
PT_LOAD, PT_DYNAMIC, PT_PHDR = 1, 2, 6
DT_NEEDED, DT_SONAME, DT_RPATH, DT_RUNPATH = 1, 14, 15, 29

_MAGIC = b"\x7fELF\x02\x01"
_SHARED_OBJECT = 3
_DT_HASH, _DT_STRTAB, _DT_SYMTAB, _DT_STRSZ, _DT_GNU_HASH = 4, 5, 6, 10, 0x6FFFFEF5
_MACHINES = {
    3: "x86",
    21: "ppc64",
    22: "s390",
    40: "arm",
    62: "x86_64",
    183: "aarch64",
    243: "riscv",
}
_OTHER_FORMATS = {
    b"\xcf\xfa\xed\xfe": "it is a macOS library, not a Linux one",
    b"\xca\xfe\xba\xbe": "it is a macOS library, not a Linux one",
    b"MZ": "it is a Windows library, not a Linux one",
    b"version https://git-lfs": "it is a Git LFS pointer, not a shared library",
}


class ElfError(ValueError):
    """The file is no sound shared library. The message is a clause that says why."""


def machine_of(start: bytes) -> str:
    """Name the CPU architecture, from the first 64 bytes of a file."""
    if not start.startswith(_MAGIC[:4]):
        others = (what for magic, what in _OTHER_FORMATS.items() if start.startswith(magic))
        raise ElfError(next(others, "it is not a shared library" if start else "the file is empty"))
    if len(start) < HEADER.size:
        raise ElfError("the file is truncated")
    number = int.from_bytes(start[18:20], "little" if start[5] == 1 else "big")
    name = _MACHINES.get(number, f"machine {number}")
    return (
        name
        if start.startswith(_MAGIC)
        else f"{'32-bit' if start[4] == 1 else 'big-endian'} {name}"
    )


class SharedObject:
    """The tables that the system's loader reads. The rest of the file is left on the disk."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._size = os.fstat(descriptor).st_size
        self._start = os.pread(descriptor, 4096, 0)  # A small library has most tables here.
        try:
            self._read_tables()
        except (struct.error, LookupError, StopIteration, OverflowError) as error:
            raise ElfError("the file is damaged") from error

    def _read(self, offset: int, size: int) -> bytes:
        if offset + size > self._size:
            raise ElfError("the file is truncated")
        if offset + size <= len(self._start):
            return self._start[offset : offset + size]
        return os.pread(self._descriptor, size, offset)

    def _read_tables(self) -> None:
        self.header = HEADER.unpack(self._read(0, HEADER.size))
        if not self.header[0].startswith(_MAGIC) or self.header[1] != _SHARED_OBJECT:
            raise ElfError("it is not a shared library")
        table = self._read(self.header[5], self.header[10] * SEGMENT.size)
        self.segments = list(SEGMENT.iter_unpack(table))
        #: How much of the file the system's loader maps.
        self.mapped_size: int = max((s[2] + s[5] for s in self.segments if s[5]), default=0)
        # It maps a short file without complaint, and dies on touching the gap.
        self._read(self.mapped_size, 0)

        dynamic = next(segment for segment in self.segments if segment[0] == PT_DYNAMIC)
        entries = list(DYNAMIC.iter_unpack(self._read(dynamic[2], dynamic[5])))
        self.dynamic = entries[: [*(tag for tag, _ in entries), 0].index(0)]
        tags = dict(self.dynamic)
        self.strings_address: int = tags[_DT_STRTAB]
        self.strings_offset = self._offset_of(self.strings_address)
        self._strings = self._read(self.strings_offset, tags[_DT_STRSZ])
        if _DT_GNU_HASH in tags:
            count = self._count_gnu_symbols(self._offset_of(tags[_DT_GNU_HASH]))
        else:
            count = struct.unpack("<II", self._read(self._offset_of(tags[_DT_HASH]), 8))[1]
        self.symbols_offset = self._offset_of(tags[_DT_SYMTAB])
        if count == 0:  # Nothing is exported; linkers then put the strings right after the symbols.
            count = max(self.strings_offset - self.symbols_offset, 0) // SYMBOL.size
        self.symbols = self._read(self.symbols_offset, count * SYMBOL.size)

    def _offset_of(self, address: int) -> int:
        return next(
            int(offset + address - start)
            for kind, _, offset, start, _, size, _, _ in self.segments
            if kind == PT_LOAD and start <= address < start + size
        )

    def _count_gnu_symbols(self, table: int) -> int:
        """The table has no count: the last symbol is the one that ends the last hash chain."""
        bucket_count, first_hashed, filter_words, _ = struct.unpack("<IIII", self._read(table, 16))
        buckets = table + 16 + 8 * filter_words
        last: int = max(memoryview(self._read(buckets, 4 * bucket_count)).cast("I"), default=0)
        if last < first_hashed:
            return 0
        chains = buckets + 4 * bucket_count
        while not self._read(chains + 4 * (last - first_hashed), 1)[0] & 1:
            last += 1
        return last + 1

    def string(self, index: int) -> bytes:
        return self._strings[index : self._strings.find(b"\0", index)]

    def strings_tagged(self, *tags: int) -> list[bytes]:
        return [self.string(value) for tag, value in self.dynamic if tag in tags]

    def mentions(self, text: bytes) -> bool:
        return text in self._strings

    def defines(self, name: bytes) -> bool:
        # Two searches of bytes are far quicker than a loop over a large library's symbols.
        for index in _places(self._strings, name + b"\0"):
            for place in _places(self.symbols, struct.pack("<I", index)):
                if place % SYMBOL.size == 0 and SYMBOL.unpack_from(self.symbols, place)[3] != 0:
                    return True
        return False

    def undefined(self) -> Iterator[tuple[int, bytes]]:
        """Yield the number and name of each symbol that another library must supply."""
        for number in _places(self.symbols[6 :: SYMBOL.size], b"\0"):
            name, _, _, section, _, _ = SYMBOL.unpack_from(self.symbols, number * SYMBOL.size)
            if name and section == 0:
                yield number, self.string(name)


def _places(data: bytes, wanted: bytes) -> Iterator[int]:
    place = data.find(wanted)
    while place >= 0:
        yield place
        place = data.find(wanted, place + 1)
