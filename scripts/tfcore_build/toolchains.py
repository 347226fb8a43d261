"""The compilers: where each comes from, and what CMake must be told about it."""

from __future__ import annotations

import os
import platform
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from .commands import Command, run
from .profiles import Plan
from .project import BuildError
from .provision import GLIBC, CondaPackages, conda_platform
from .pythons import Python, conda_python

_GCC = "14"


class Toolchain:
    """The machine's own compiler. Only `prepare` fetches anything, or fails."""

    description = "the system's compiler"

    def __init__(self, plan: Plan, python: Python) -> None:
        self.plan = plan
        self.python = python

    @property
    def platform_tag(self) -> str | None:
        """The wheel's platform, where it is not the host's."""
        return self.plan.target.platform_tag if self.plan.target else None

    @property
    def packages(self) -> Sequence[CondaPackages]:
        return ()

    def defines(self) -> dict[str, str]:
        return {}

    def prepare(self) -> None:
        """Fetch what is needed, or raise an error that says what to install."""
        compiler = self.compiler()
        if not shutil.which(compiler[0]):
            raise BuildError(
                f"found no C++ compiler ({compiler[0]}). Install GCC 11 or later (on Debian: "
                "apt-get install g++), or pass --config=manylinux, which fetches its own."
            )
        self._require_python_headers()

    def compiler(self) -> list[str]:
        named = shlex.split(os.environ.get("CXX", ""))
        return named or [next(filter(shutil.which, ("c++", "g++", "clang++")), "c++")]

    def emulated_python(self) -> tuple[Command, Path] | None:
        """Return an emulator's command and the target's Python, unless the host can run wheels."""
        return None

    def _require_python_headers(self) -> None:
        if not (self.python.include_dir / "Python.h").exists():
            raise BuildError(
                f"{self.python.executable} has no headers in {self.python.include_dir}. "
                f"Install them (on Debian: apt-get install python{self.python.version}-dev)."
            )


class CondaToolchain(Toolchain):
    """conda-forge's GCC with a sysroot of an old glibc, for this machine or another."""

    description = f"GCC {_GCC} and a glibc {GLIBC} sysroot, from conda-forge"

    def __init__(self, plan: Plan, python: Python) -> None:
        super().__init__(plan, python)
        self.machine = plan.target.machine if plan.target else platform.machine()
        self.is_foreign = self.machine != platform.machine()
        self.triple = f"{self.machine}-conda-linux-gnu"
        subdir = conda_platform(self.machine)
        specs = (f"gxx_impl_{subdir}={_GCC}", f"sysroot_{subdir}={GLIBC}")
        self.gcc = CondaPackages(f"gcc-{subdir}", specs, conda_platform())
        self.target_python = conda_python(python.version, subdir)
        self.qemu = CondaPackages("qemu", (f"qemu-execve-{self.machine}",), conda_platform())

    @property
    def platform_tag(self) -> str:
        return f"manylinux_{GLIBC.replace('.', '_')}_{self.machine}"

    @property
    def packages(self) -> Sequence[CondaPackages]:
        return (self.gcc, self.target_python, self.qemu) if self.is_foreign else (self.gcc,)

    def program(self, name: str) -> Path:
        return self.gcc.prefix / "bin" / f"{self.triple}-{name}"

    def compiler(self) -> list[str]:
        return [str(self.program("g++"))]

    def defines(self) -> dict[str, str]:
        version = self.python.version
        defines = {
            "CMAKE_C_COMPILER": str(self.program("gcc")),
            "CMAKE_CXX_COMPILER": str(self.program("g++")),
            # Also overrides CXXFLAGS, which are meant for the machine's own compiler.
            "CMAKE_CXX_FLAGS": shlex.quote(f"-ffile-prefix-map={self.gcc.prefix}/="),
        }
        if self.plan.target:
            foreign_headers = self.target_python.prefix / "include" / f"python{version}"
            headers = foreign_headers if self.is_foreign else self.python.include_dir
            defines["TFCORE_PYTHON_INCLUDE_DIR"] = str(headers)
            abi = f"cpython-{version.replace('.', '')}-{self.machine}-linux-gnu"
            defines["TFCORE_PYTHON_SUFFIX"] = f".{abi}.so"
        return defines

    def prepare(self) -> None:
        if not self.is_foreign:
            self._require_python_headers()
        for packages in self.packages:
            packages.fetch()
        self._drop_rpath_from_specs()

    def emulated_python(self) -> tuple[Command, Path] | None:
        if not self.is_foreign:
            return None
        qemu = self.qemu.prefix / "bin" / f"qemu-execve-{self.machine}"
        sysroot = self.gcc.prefix / self.triple / "sysroot"
        prefix = self.target_python.prefix
        # The oldest Armv8 core, so that a newer instruction would show.
        emulator: Command = [qemu, "-cpu", "cortex-a53", "-L", sysroot]
        emulator = [*emulator, "-E", f"LD_LIBRARY_PATH={prefix / 'lib'}"]
        return emulator, prefix / "bin" / f"python{self.python.version}"

    def _drop_rpath_from_specs(self) -> None:
        """conda's GCC makes everything that it links search the compiler's own folder."""
        for specs in self.gcc.prefix.glob(f"lib/gcc/{self.triple}/*/specs"):
            text = specs.read_text(encoding="utf-8")
            if (rpath := f"-rpath {self.gcc.prefix}/lib") in text:
                specs.unlink()  # It may be a hard link into conda's package cache.
                specs.write_text(text.replace(rpath, ""), encoding="utf-8")


class AndroidToolchain(Toolchain):
    description = "the user's Android NDK"
    _VARIABLES = ("ANDROID_NDK_HOME", "ANDROID_NDK_ROOT", "ANDROID_NDK")

    def _toolchain_file(self) -> Path | None:
        ndk = next(filter(None, map(os.environ.get, self._VARIABLES)), None)
        return Path(ndk).absolute() / "build/cmake/android.toolchain.cmake" if ndk else None

    def defines(self) -> dict[str, str]:
        file = self._toolchain_file()
        return {"CMAKE_TOOLCHAIN_FILE": str(file)} if file else {}

    def prepare(self) -> None:
        file = self._toolchain_file()
        if file is None or not file.is_file():
            problem = f"{file} does not exist" if file else "ANDROID_NDK_HOME is not set"
            raise BuildError(
                f"found no Android NDK: {problem}. It cannot be fetched for you. Install r26 or "
                "later with Android Studio or sdkmanager, and set ANDROID_NDK_HOME to its folder."
            )


class XcodeToolchain(Toolchain):
    description = "the user's Xcode and iOS SDK"

    def prepare(self) -> None:
        run(
            ["xcrun", "--sdk", "iphoneos", "--show-sdk-path"],
            "found no iOS SDK. It cannot be fetched for you. Build on a Mac that has Xcode 15 or "
            "later, with its iOS platform installed.",
        )


_KINDS = {
    "system": Toolchain,
    "conda": CondaToolchain,
    "ndk": AndroidToolchain,
    "xcode": XcodeToolchain,
}


def toolchain_for(plan: Plan, python: Python) -> Toolchain:
    return _KINDS[plan.toolchain](plan, python)
