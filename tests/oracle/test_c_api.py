"""The binary interface, against TensorFlow's headers and libraries."""

import importlib.util
import sys
from pathlib import Path

import pytest

import generate_absent_ops
import tfcore as tf
from tests.capi import headers
from tests.capi.programs import HERE, call

TENSORFLOW = Path(importlib.util.find_spec("tensorflow").origin).parent
THEIR_HEADERS = ["-isystem", TENSORFLOW / "include"]
SHARED_HEADERS = [name for name in headers.HEADERS if (TENSORFLOW / "include" / name).is_file()]
#: Its functions have C++ names there.
DLPACK = "tensorflow/c/eager/dlpack.h"
GRAPH_TESTS = [path for path in sorted(HERE.glob("*.c")) if not path.name.startswith("eager_")]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses ELF libraries")


def compile_cxx(lines, folder, *flags):
    includes = [f'#include "{header}"' for header in SHARED_HEADERS if header != DLPACK]
    (folder / "probe.cc").write_text("\n".join(["#include <cstdio>", *includes, *lines]))
    call("c++", "-std=c++17", "-w", folder / "probe.cc", *flags)


def test_layouts_and_enum_values(tmp_path):
    values = []
    for header in SHARED_HEADERS:
        values += headers.enumerators(header)
        for struct, members in headers.structs(header).items():
            values += [f"sizeof({struct})", f"alignof({struct})"]
            values += [f"offsetof({struct}, {member})" for member in members]
            values += [f"sizeof({struct}::{member})" for member in members]
    assert {"TF_UINT64", "TF_DATA_LOSS", "offsetof(TF_WhileParams, name)"} <= set(values)
    assert {"sizeof(TF_TString)", "sizeof(SP_StreamExecutor)"} <= set(values)
    lines = ["int main() {", *(f'printf("{v} %ld\\n", (long)({v}));' for v in values), "}"]
    outputs = []
    for flags in (tf.sysconfig.get_compile_flags(), THEIR_HEADERS):
        compile_cxx(lines, tmp_path, *flags, "-o", tmp_path / "probe")
        outputs.append(call(tmp_path / "probe").splitlines())
    assert outputs[0] == outputs[1]


def test_the_list_of_absent_ops_is_whole():
    listed = generate_absent_ops.OUTPUT.read_text("utf-8").replace('"', " ").split()
    assert set(generate_absent_ops.absent_ops()) <= set(listed)


def test_prototypes(tmp_path):
    """A compiler refuses a second declaration of a C function that differs from the first."""
    ours = [f for header in SHARED_HEADERS if header != DLPACK for f in headers.functions(header)]
    assert len(ours) > 400
    compile_cxx(['extern "C" {', *map(str, ours), "}"], tmp_path, *THEIR_HEADERS, "-fsyntax-only")


@pytest.mark.parametrize(("client", "compiler"), [("client_graph", "cc"), ("client_eager", "c++")])
def test_a_client_of_tensorflow_runs_on_tfcore(client, compiler, shared, tmp_path):
    program, lib = tmp_path / client, tf.sysconfig.get_lib()
    libraries = [f"-L{TENSORFLOW}", "-l:libtensorflow_cc.so.2", "-l:libtensorflow_framework.so.2"]
    libraries += [f"-Wl,-rpath,{TENSORFLOW}", "-Wl,--enable-new-dtags"]
    call(compiler, *THEIR_HEADERS, shared / "abi" / f"{client}.c", *libraries, "-o", program)
    assert str(TENSORFLOW) not in call("ldd", program, LD_LIBRARY_PATH=lib)
    output = call(program, cwd=tmp_path, LD_LIBRARY_PATH=lib)
    assert output == (shared / "abi" / f"{client}.expected").read_text()


@pytest.mark.parametrize("source", GRAPH_TESTS, ids=lambda path: path.stem)
def test_the_c_tests_describe_tensorflow_too(source, tmp_path):
    """One program, with TensorFlow's inline code in it, passes with either library."""
    program, lib = tmp_path / "program", tf.sysconfig.get_lib()
    # Linking against TensorFlow's own library takes seconds.
    libraries = [f"-L{lib}", "-ltensorflow_cc", "-lm", "-pthread"]
    call("cc", *THEIR_HEADERS, source, *libraries, "-o", program)
    for folder in (TENSORFLOW, lib):
        assert f"{folder}/libtensorflow_cc.so.2" in call(
            "ldd", program, LD_LIBRARY_PATH=str(folder)
        )
        call(program, cwd=tmp_path, LD_LIBRARY_PATH=str(folder), TF_CPP_MIN_LOG_LEVEL="1")
