"""Each check must be able to fail, so each is shown a wheel with its fault."""

import platform
import subprocess
import sys
import zipfile

import pytest

import check_wheel

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="builds ELF libraries")

MACHINE = platform.machine()
OTHER = "aarch64" if MACHINE == "x86_64" else "x86_64"


@pytest.fixture
def make_wheel(tmp_path):
    def make(source="", *flags, name="lib/libtfcore.so", tag=f"linux_{MACHINE}"):
        command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "lib.so", *flags]
        subprocess.run(command, input=f"void TF_Version(void) {{}}\n{source}".encode(), check=True)
        path = tmp_path / f"tfcore-1-cp311-cp311-{tag}.whl"
        with zipfile.ZipFile(path, "w") as archive:
            archive.write(tmp_path / "lib.so", f"tfcore/{name}")
            archive.writestr("tfcore-1.dist-info/RECORD", f"tfcore/{name},,\n")
        return check_wheel.Wheel(path)

    return make


def test_a_sound_wheel(make_wheel):
    wheel = make_wheel('const char* TF_Path = "Eigen/src/Core";', "-Wl,-rpath,$ORIGIN")
    assert not list(check_wheel.tag_problems(wheel))
    assert not list(check_wheel.export_problems(wheel))
    assert not list(check_wheel.path_problems(wheel, ["/src"]))


def test_another_machines_tag(make_wheel):
    [problem] = check_wheel.tag_problems(make_wheel(tag=f"manylinux_2_28_{OTHER}"))
    assert f"is for {MACHINE}" in problem


@pytest.mark.parametrize("abi", [f"311-{OTHER}", f"312-{MACHINE}"])
def test_a_misnamed_extension(make_wheel, abi):
    [problem] = check_wheel.tag_problems(make_wheel(name=f"_core.cpython-{abi}-linux-gnu.so"))
    assert "is not named for cp311" in problem


def test_missing_parts_of_the_c_library(make_wheel):
    problems = list(check_wheel.c_library_problems(make_wheel()))
    assert "it lacks lib/pkgconfig/tfcore.pc" in problems
    assert "it lacks the shim libtensorflow_cc.so.2" in problems


def test_a_stray_symbol(make_wheel):
    [problem] = check_wheel.export_problems(make_wheel("int helper;"))
    assert "helper" in problem


def test_build_paths(make_wheel):
    wheel = make_wheel('const char* TF_Path = "/src/a.cc";', "-Wl,-rpath,/toolchain/lib")
    in_text, in_rpath = check_wheel.path_problems(wheel, ["/src"])
    assert "holds the build path /src" in in_text
    assert "searches '/toolchain/lib'" in in_rpath


def test_a_tag_older_than_its_symbols(make_wheel):
    pytest.importorskip("auditwheel")
    source = "#include <sys/random.h>\nlong TF_Random(void* p) { return getrandom(p, 1, 0); }"
    assert not list(check_wheel.audit_problems(make_wheel(source, tag=f"manylinux_2_39_{MACHINE}")))
    [problem] = check_wheel.audit_problems(make_wheel(source, tag=f"manylinux_2_17_{MACHINE}"))
    assert "GLIBC_2.25" in problem


def test_a_cuda_plugin_that_is_not_whole(make_wheel):
    source = 'int cudaFree(void*);\nint TF_InitKernel(void) { return cudaFree("libnccl.so.2"); }'
    wheel = make_wheel(source)
    assert list(check_wheel.cuda_problems(wheel)) == ["it lacks tfcore-plugins/libtfcore_cuda.so"]
    wheel.elves["tfcore-plugins/libtfcore_cuda.so"] = wheel.elves["tfcore/lib/libtfcore.so"]
    assert list(check_wheel.cuda_problems(wheel)) == [
        "the plugin holds no code for a GPU",
        "the plugin lacks SE_InitPlugin",
        "the plugin needs cudaFree to load",
    ]
    assert list(check_wheel.nccl_problems(wheel)) == ["tfcore/lib/libtfcore.so mentions libnccl"]
    assert not list(check_wheel.nccl_problems(make_wheel()))
