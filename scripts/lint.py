"""Run every static check, and fail if any does. `nox -s lint` installs the tools and runs this."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tfcore_build.commands import Command, run
from tfcore_build.project import ROOT, BuildError, say
from tfcore_build.provision import conda_program

_BUILD_DIR = ROOT / "build" / "lint"
_CUDA = "plugins/cuda"


def git(*arguments: str) -> list[str]:
    return run(["git", *arguments], "lint needs a git checkout.", cwd=ROOT).splitlines()


def files(*patterns: str) -> list[str]:
    listed = git("ls-files", "--cached", "--others", "--exclude-standard", "--", *patterns)
    return [name for name in listed if (ROOT / name).exists()]


def passes(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def latest_changed(sources: Sequence[str], limit: int) -> list[str]:
    """Return the sources that changed last, counting a header's change as its source's."""
    changed = [*git("diff", "--name-only", "HEAD"), *git("ls-files", "-o", "--exclude-standard")]
    changed += git("log", "--name-only", "--format=", "--max-count=200", "--", "csrc", _CUDA)
    names = dict.fromkeys(name.removesuffix(".h").removesuffix(".cc") + ".cc" for name in changed)
    return [name for name in names if name in sources][:limit]


def compile_commands() -> list[str]:
    """Write a compilation database with one command for each source, and return the sources."""
    site = sysconfig.get_path("purelib")
    command: Command = ["cmake", "--fresh", "-G", "Ninja", "-S", ROOT, "-B", _BUILD_DIR]
    command = [*command, f"-DPython_EXECUTABLE={sys.executable}", "-DTFCORE_PRECOMPILE=OFF"]
    command = [*command, f"-DCMAKE_PREFIX_PATH={site};{site}/pybind11"]
    run(command, "CMake cannot configure the project.")
    database = _BUILD_DIR / "compile_commands.json"
    entries = {entry["file"]: entry for entry in json.loads(database.read_text(encoding="utf-8"))}
    # The CUDA plugin is read as the tests compile it: against its stand-in for NVIDIA's headers.
    flags = ["-std=c++20", "-DTFC_ARCHITECTURES=80", "-DTFC_WITH_NCCL", "-Icsrc", "-Icsrc/include"]
    flags += [f"-I{_CUDA}/src", f"-I{_CUDA}/stand_in/include"]
    for file in (str(ROOT / name) for name in files(f"{_CUDA}/*.cc")):
        entries[file] = {"directory": str(ROOT), "file": file, "arguments": ["c++", *flags, file]}
    database.write_text(json.dumps(list(entries.values())), encoding="utf-8")
    names = [os.path.relpath(file, ROOT) for file in entries]
    return sorted(name for name in names if name.startswith(("csrc", _CUDA)))


def clang_tidy(limit: int | None) -> bool:
    def findings(source: str) -> str:
        command = ["clang-tidy", "--quiet", f"-p={_BUILD_DIR}", source]
        result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
        return f"{source}:\n{result.stdout}{result.stderr}" if result.returncode != 0 else ""

    sources = compile_commands()
    chosen = sources if limit is None else latest_changed(sources, limit)
    say(f"{len(chosen)} of {len(sources)} sources")
    clean = True
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for report in filter(None, pool.map(findings, chosen)):
            say(report)
            clean = False
    return clean


def cibuildwheel() -> bool:
    command = ["cibuildwheel", "--print-build-identifiers"]
    platforms = [("linux", "x86_64,aarch64"), ("macos", "arm64")]
    return all(passes(*command, f"--platform={name}", f"--archs={a}") for name, a in platforms)


def main() -> int:
    checks: dict[str, Callable[[], bool]] = {
        "ruff": lambda: passes("ruff", "check") & passes("ruff", "format", "--check"),
        "mypy": lambda: passes("mypy"),
        "clang-format": lambda: passes(
            "clang-format", "--dry-run", "--Werror", *files("*.cc", "*.h", "*.c")
        ),
        "clang-tidy": lambda: clang_tidy(None if args.tidy_all else args.tidy_limit),
        "actionlint": lambda: passes(conda_program("actionlint")),
        "cibuildwheel": cibuildwheel,
    }
    parser = argparse.ArgumentParser(prog="nox -s lint --", description=__doc__)
    parser.add_argument("checks", nargs="*", help=f"default: all of {', '.join(checks)}")
    parser.add_argument("--tidy-all", action="store_true", help="run clang-tidy on every source")
    parser.add_argument(
        "--tidy-limit", type=int, default=40, metavar="N", help="or on the N that changed last"
    )
    args = parser.parse_args()
    if unknown := set(args.checks) - set(checks):
        parser.error(f"unknown checks: {', '.join(sorted(unknown))}")

    failed = []
    for name in args.checks or checks:
        say(f"== {name}")
        try:
            if not checks[name]():
                failed.append(name)
        except (BuildError, OSError) as error:
            say(str(error))
            failed.append(name)
    say(f"failed: {', '.join(failed)}" if failed else "all checks passed")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
