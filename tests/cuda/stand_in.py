"""Builds the CUDA plugin's own sources with a host compiler, against plugins/cuda/stand_in."""

import ctypes.util
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tfcore as tf

ROOT = Path(__file__).parents[2]
PLUGIN = ROOT / "plugins" / "cuda"
FILES = {"cu13": "libcublas.so.13", "cudnn": "libcudnn.so.9", "nccl": "libnccl.so.2"}


def _compile(pattern, unit, flags):
    """All sources as one unit, which takes a fraction of the time."""
    command = [*filter(None, [shutil.which("ccache")]), "c++", "-std=c++20", "-fPIC", "-c"]
    command += ["-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Werror", "-fwrapv"]
    command += ["-Isrc", "-Istand_in/include", "-I../../csrc", "-I../../csrc/include", *flags]
    first, *others = sorted(str(source.relative_to(PLUGIN)) for source in PLUGIN.glob(pattern))
    command += [word for source in others for word in ("-include", source)]
    subprocess.run([*command, first, "-o", unit], cwd=PLUGIN, check=True)
    return unit


def build(folder, *flags):
    """Writes plugin.so and, under the driver's name, the stand-in for all of NVIDIA's libraries."""
    if sys.platform != "linux" or not shutil.which("c++"):
        pytest.skip("needs Linux and a C++ compiler")
    flags = ["-DTFC_ARCHITECTURES=80,100", "-DTFC_WITH_NCCL", *flags]
    patterns = ["stand_in/*.cc", "src/[!k]*/*.cc", "src/kernels/*.cc"]
    with ThreadPoolExecutor() as pool:
        units = [folder / f"{index}.o" for index in range(len(patterns))]
        stand_in, *plugin = pool.map(_compile, patterns, units, [flags] * len(units))
    link, driver, runtime = (
        ["c++", "-shared", "-pthread"],
        folder / "libcuda.so.1",
        folder / "runtime.so",
    )
    subprocess.run([*link, stand_in, "-o", driver, f"-Wl,-soname,{runtime}"], check=True)
    runtime.symlink_to(driver)
    link += [*plugin, "-o", folder / "plugin.so", driver, *tf.sysconfig.get_link_flags(), "-ldl"]
    subprocess.run([*link, f"-Wl,--version-script={PLUGIN / 'exports.map'}"], check=True)
    return folder


def system_has(file):
    """Whether the plugin would find the library without the stand-in."""
    in_packages = any(any(Path(entry).glob(f"nvidia/*/lib/{file}")) for entry in sys.path)
    return in_packages or ctypes.util.find_library(file.removeprefix("lib").partition(".")[0])


def add_libraries(built, packages, names=FILES):
    """Puts the stand-in where pip puts NVIDIA's libraries."""
    for name in names:
        folder = packages / "nvidia" / name / "lib"
        folder.mkdir(parents=True)
        (folder / FILES[name]).symlink_to(built / "runtime.so")


def install(built, site, libraries=FILES):
    shutil.copy(built / "plugin.so", site.folder / "on_stand_in.so")
    add_libraries(built, site.folder.parent, libraries)
    site.env |= {"LD_LIBRARY_PATH": built, "CUDA_HOME": site.root, "STAND_IN_EXCHANGE": site.root}
    site.env["TFCORE_DISABLE_PLUGINS"] = "libtfcore_cuda.so"
    return site
