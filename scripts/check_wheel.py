"""Inspect one of our wheels without running it: its tag, exports, dependencies and stray paths."""

from __future__ import annotations

import argparse
import io
import json
import os
import re
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

_ELF, _MACH_O = b"\x7fELF", b"\xcf\xfa\xed\xfe"
_MACHINES = {"EM_X86_64": "x86_64", "EM_AARCH64": "aarch64"}
_MACH_O_MACHINES = {0x01000007: "x86_64", 0x0100000C: "aarch64"}
_C_API = r"(TFE?|TFCORE)_\w+|_ZN10tensorflow\d+TFE_\w+|tensorflow"
_CUDA_PLUGIN = "tfcore-plugins/libtfcore_cuda.so"
# For each kind of library, the names that it may export. libtfcore's C++ serves our other ones.
_EXPORTS = {
    r"tfcore/_core\..*": r"PyInit__core",
    r"tfcore/lib/libtfcore_\w+_kernels\.so": r"TFCORE_RegisterKernels",
    r"tfcore/lib/libtfcore\.so": (
        rf"{_C_API}|_Z(T[HISV]|Thn\d+_)?N[KRO]*6tfcore.*"
        r"|__cxa_get_globals(_fast)?"
    ),
    r"tfcore/lib/libtensorflow(_cc|_framework)?\.so(\.2)?": rf"{_C_API}|TSL_\w+",
    _CUDA_PLUGIN: r"SE_InitPlugin|TF_InitKernel",
    # `auditwheel repair` adds the C++ runtime to a musllinux wheel.
    r"tfcore\.libs/.*": r".*",
}


class Wheel:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.python_tag, _, platforms = path.stem.split("-")[-3:]
        self.is_cuda = path.name.startswith("tfcore_cuda-")
        self.platform_tags = platforms.split(".")
        with zipfile.ZipFile(path) as archive:
            self.files = {name: archive.read(name) for name in archive.namelist()}
        self.binaries = {n: d for n, d in self.files.items() if d.startswith((_ELF, _MACH_O))}
        self.elves = {
            name: ELFFile(io.BytesIO(data))
            for name, data in self.binaries.items()
            if data.startswith(_ELF)
        }


def tag_problems(wheel: Wheel) -> Iterator[str]:
    if not wheel.binaries:
        yield "it holds no machine code"
    for name, data in wheel.binaries.items():
        if name in wheel.elves:
            machine = str(wheel.elves[name]["e_machine"])
            machine = _MACHINES.get(machine, machine)
        else:
            machine = _MACH_O_MACHINES.get(int.from_bytes(data[4:8], "little"), "another CPU")
        for tag in wheel.platform_tags:
            if machine not in tag.replace("arm64", "aarch64"):
                yield f"{name} is for {machine}, but the tag is {tag}"
        if name.startswith("tfcore/_core."):
            system = f"{machine}-linux" if name in wheel.elves else "darwin"
            if not re.search(rf"\.cpython-{wheel.python_tag[2:]}[td]?-{system}", name):
                yield f"{name} is not named for {wheel.python_tag} on {system}"


def export_problems(wheel: Wheel) -> Iterator[str]:
    for name, elf in wheel.elves.items():
        allowed = next((v for kind, v in _EXPORTS.items() if re.fullmatch(kind, name)), None)
        if allowed is None:
            yield f"{name} is not one of our libraries"
        elif stray := [symbol for symbol in _exports(elf) if not re.fullmatch(allowed, symbol)]:
            yield f"{name} exports {len(stray)} unintended symbols: {', '.join(stray[:5])}"


def _exports(elf: ELFFile) -> Iterator[str]:
    table = elf.get_section_by_name(".dynsym")
    if isinstance(table, SymbolTableSection):
        for symbol in table.iter_symbols():
            if symbol["st_shndx"] != "SHN_UNDEF" and symbol["st_info"]["bind"] != "STB_LOCAL":
                yield symbol.name


def c_library_problems(wheel: Wheel) -> Iterator[str]:
    wanted = ["include/tensorflow/c/c_api.h", "lib/pkgconfig/tfcore.pc"]
    wanted += ["lib/cmake/tfcore/tfcoreConfig.cmake"]
    for name in wanted:
        if f"tfcore/{name}" not in wheel.files:
            yield f"it lacks {name}"
    if "linux" not in wheel.platform_tags[0]:
        return
    core = wheel.elves.get("tfcore/lib/libtfcore.so")
    functions = {name for name in _exports(core) if re.match(r"TFE?_", name)} if core else set()
    for stem in ("libtensorflow", "libtensorflow_cc", "libtensorflow_framework"):
        for name in (f"{stem}.so", f"{stem}.so.2"):
            shim = wheel.elves.get(f"tfcore/lib/{name}")
            if shim is None:
                yield f"it lacks the shim {name}"
            elif missing := functions.difference(_exports(shim)):
                yield f"the shim {name} lacks {len(missing)} functions, such as {min(missing)}"


def cuda_problems(wheel: Wheel) -> Iterator[str]:
    plugin = wheel.elves.get(_CUDA_PLUGIN)
    if plugin is None:
        yield f"it lacks {_CUDA_PLUGIN}"
        return
    if plugin.get_section_by_name(".nv_fatbin") is None:
        yield "the plugin holds no code for a GPU"
    for name in {"SE_InitPlugin", "TF_InitKernel"}.difference(_exports(plugin)):
        yield f"the plugin lacks {name}"
    table = plugin.get_section_by_name(".dynsym")
    for symbol in table.iter_symbols() if isinstance(table, SymbolTableSection) else ():
        if re.match(r"_Z.*6tfcore|cu[A-Z]|cuda|cublas|cudnn|nccl", symbol.name):
            yield f"the plugin needs {symbol.name} to load"


def nccl_problems(wheel: Wheel) -> Iterator[str]:
    for name, data in wheel.files.items():
        # Four letters alone could turn up in compressed code.
        if found := re.search(rb"(lib|nvidia.)nccl|nccl[A-Z][a-z]{2}\w*|NCCL[ _]\w*", data):
            yield f"{name} mentions {found[0].decode()}"


def path_problems(wheel: Wheel, forbidden: Sequence[str]) -> Iterator[str]:
    for path in forbidden:
        # The same letters may stand inside another path, as /src/ does in Eigen/src/.
        pattern = re.compile(rb"(?<![\w.-])" + re.escape(os.fsencode(path.rstrip("/") + "/")))
        for name, data in wheel.files.items():
            if os.fsencode(path) in data and pattern.search(data):
                yield f"{name} holds the build path {path}"
    for name, elf in wheel.elves.items():
        for folder in _search_paths(elf):
            if not folder.startswith("$ORIGIN"):
                yield f"{name} searches '{folder}' for libraries"


def _search_paths(elf: ELFFile) -> Iterator[str]:
    section = elf.get_section_by_name(".dynamic")
    if isinstance(section, DynamicSection):
        for tag in section.iter_tags():
            if paths := getattr(tag, "rpath", None) or getattr(tag, "runpath", None):
                yield from paths.split(":")


def audit_problems(wheel: Wheel) -> Iterator[str]:
    command = [sys.executable, "-m", "auditwheel", "show", "--json", str(wheel.path)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        yield f"auditwheel failed: {(result.stdout + result.stderr).strip()[-500:]}"
        return
    report = json.loads(result.stdout)
    if wheel.is_cuda and "libtfcore.so" in report["external_libs"]:
        # The CPU wheel has that library, so only the symbols' versions decide.
        del report["external_libs"]["libtfcore.so"]
        report["overall_tag"] = report["sym_tag"]
    allowed = _libc_version(report["overall_tag"])
    for tag in wheel.platform_tags:
        claimed = _libc_version(tag)
        if claimed and (allowed is None or allowed > claimed):
            needs = {**report["versioned_symbols"], **report["external_libs"]}
            yield f"auditwheel allows {report['overall_tag']}, not {tag}. It needs {needs}"
    # A wheel for this machine alone may use its C++ runtime, whatever the policy says.
    for library in report["external_libs"]:
        if not re.match(r"lib(stdc\+\+|c\+\+(abi)?|gcc_s|unwind)\.so", library):
            yield f"it needs {library}, which it does not hold"


def _libc_version(tag: str) -> tuple[int, int] | None:
    match = re.match(r"(?:many|musl)linux_(\d+)_(\d+)_", tag)
    return (int(match[1]), int(match[2])) if match else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument(
        "--forbid", action="append", default=[], metavar="DIR", help="a folder of the build"
    )
    parser.add_argument("--sanitized", action="store_true", help="it needs a sanitizer's runtime")
    parser.add_argument("--no-nccl", action="store_true", help="it must have no trace of NCCL")
    args = parser.parse_args()
    try:
        wheel = Wheel(args.wheel)
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        parser.error(f"{args.wheel} is not a readable wheel: {error}")

    no_audit = "it is not for Linux" if "linux" not in wheel.platform_tags[0] else None
    no_audit = "it needs a sanitizer's runtime" if args.sanitized else no_audit
    no_symbols = None if wheel.elves else "only ELF files are read"
    checks: list[tuple[str, Callable[[Wheel], Iterator[str]], str | None]] = [
        ("the tag matches the machine code", tag_problems, None),
        ("auditwheel passes", audit_problems, no_audit),
        ("only intended symbols are exported", export_problems, no_symbols),
        ("the plugin is whole, and loads without NVIDIA's libraries", cuda_problems, None)
        if wheel.is_cuda
        else ("the C library is whole", c_library_problems, None),
        ("no build path is left", lambda wheel: path_problems(wheel, args.forbid), None),
    ]
    if args.no_nccl:
        checks.append(("nothing names NCCL", nccl_problems, None))
    failed = False
    for title, check, reason_to_skip in checks:
        if reason_to_skip:
            print(f"skipped  whether {title}: {reason_to_skip}")
        elif problems := list(check(wheel)):
            print(*(f"FAILED   {problem}" for problem in problems), sep="\n")
            failed = True
        else:
            print(f"checked  {title}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
