"""Build the fuzzers under AddressSanitizer and UBSan, and run each for a while.

Everything stays in build/fuzz: each target's corpus, which grows from run to run, its log, and any
input that made it fail.
"""

from __future__ import annotations

import argparse
import importlib.util
import os
import re
import resource
import subprocess
import sys
import sysconfig
from pathlib import Path

import fuzz_seeds
from tfcore_build.commands import Command, run
from tfcore_build.project import ROOT, BuildError, say

_BUILD_DIR = ROOT / "build" / "fuzz"
#: The longest input of each target.
_TARGETS = {
    "wire": 24_000,
    "text": 4_000,
    "checkpoint": 40_000,
    "snappy": 2_000,
    "tfrecord": 2_000,
    "op_spec": 1_000,
    "kernels": 16_000,
    "elf": 20_000,
}


def build() -> None:
    """atheris supplies libFuzzer, so GCC is the only compiler needed."""
    atheris = importlib.util.find_spec("atheris")
    if atheris is None or atheris.origin is None:
        raise BuildError("atheris is not installed. Run this as `nox -s fuzz`.")
    libfuzzer = Path(atheris.origin).parents[1] / "libclang_rt.fuzzer_no_main.a"
    packages = sysconfig.get_path("purelib")
    options = {
        "TFCORE_SANITIZERS": "address",
        "TFCORE_LIBFUZZER": libfuzzer,
        "Python_EXECUTABLE": sys.executable,
        "CMAKE_PREFIX_PATH": f"{packages};{packages}/pybind11",
    }
    configure: Command = ["cmake", "-G", "Ninja", "-S", ROOT, "-B", _BUILD_DIR]
    run([*configure, *(f"-D{k}={v}" for k, v in options.items())], "CMake cannot configure it.")
    say("building the fuzzers")
    run(["cmake", "--build", _BUILD_DIR, "--target", "tfcore_fuzz"], "the fuzzers do not build.")


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def fuzz(target: str, seconds: int) -> bool:
    folder = _BUILD_DIR / "runs" / target
    if not (folder / "seeds").is_dir():
        fuzz_seeds.write(target, folder / "seeds")
    (folder / "corpus").mkdir(exist_ok=True)
    program: Command = [_BUILD_DIR / "tfcore_fuzz"]
    if target == "elf":
        program = [sys.executable, ROOT / "scripts" / "fuzz_elf.py"]
    options = [f"-max_total_time={seconds}", f"-max_len={_TARGETS[target]}", "-timeout=60"]
    # Each of these would take more time than the target does. Leaks are still reported at the end.
    options += ["-detect_leaks=0", "-entropic=0", "-purge_allocator_interval=-1"]
    options += ["-len_control=0", "corpus", "seeds"]
    start = _cpu_seconds()
    with (folder / "log").open("wb") as log:
        status = subprocess.run(
            [*program, *options],
            cwd=folder,
            env={**os.environ, "TFCORE_FUZZ_TARGET": target},
            stdout=log,
            stderr=log,
            check=False,
        ).returncode
    output = (folder / "log").read_text(errors="replace")
    done = re.search(r"^Done (\d+) runs in (\d+) second", output, re.MULTILINE)
    if status != 0 or done is None:
        say("\n".join(line[:200] for line in output.splitlines()[-80:]))
        say(f"{target}: FAILED. The log and the input are in {folder}")
        return False
    cpu = _cpu_seconds() - start
    say(f"{target}: clean after {int(done[1]):,} inputs in {done[2]} s ({cpu:.0f} s of CPU)")
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="nox -s fuzz --", description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"default: all of {', '.join(_TARGETS)}")
    parser.add_argument("--seconds", type=int, default=300, help="for each target")
    parser.add_argument("--no-build", action="store_true", help="use the last build as it is")
    args = parser.parse_args()
    if unknown := set(args.targets) - set(_TARGETS):
        parser.error(f"unknown targets: {', '.join(sorted(unknown))}")
    if args.seconds < 1:
        parser.error("--seconds must be at least 1")
    targets = args.targets or list(_TARGETS)
    try:
        if targets != ["elf"] and not args.no_build:
            build()
    except BuildError as error:
        say(str(error))
        return 1
    results = [fuzz(target, args.seconds) for target in targets]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
