"""The C library as it is shipped: its symbols, headers, shims and package files."""

import csv
import ctypes
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import tfcore as tf
from tests.capi import headers
from tests.capi.programs import HERE, SANITIZERS, build, call
from tfcore._cli import main

LIB = Path(tf.sysconfig.get_lib())
EXAMPLES = HERE.parents[1] / "examples"
SHIMS = ["libtensorflow.so.2", "libtensorflow_cc.so.2", "libtensorflow_framework.so.2"]
FUNCTIONS = [
    function
    for header in headers.HEADERS
    for function in headers.functions(header)
    if function.name not in headers.ENTRY_POINTS
]
PROGRAM = """
#include <stdio.h>
#include "tensorflow/c/c_api.h"
int main(void) { return printf("%s %d", TF_Version(), (int)TF_DataTypeSize(TF_DOUBLE)) < 0; }
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads ELF libraries")


def exports(library):
    """Map the name of each function to its version."""
    table = call("nm", "-D", "--defined-only", LIB / library)
    return dict(re.findall(r" T (\w+)(?:@@(\w+))?$", table, re.M))


@pytest.fixture
def source(tmp_path):
    (tmp_path / "main.c").write_text(PROGRAM)
    return tmp_path / "main.c"


@pytest.mark.parametrize("library", ["libtfcore.so", *SHIMS])
def test_every_function_of_tensorflow_is_exported(library, shared):
    with open(shared / "abi" / "symbols.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    wanted = {row["symbol"] for row in rows} - headers.ENTRY_POINTS
    exported = exports(library)
    assert len(wanted) > 500
    assert wanted - exported.keys() == set()
    assert {exported[name] for name in wanted} == {"" if "framework" in library else "tensorflow"}
    assert wanted <= {function.name for function in FUNCTIONS}


def test_every_declared_function_is_defined():
    library = ctypes.CDLL(str(LIB / "libtfcore.so"))
    assert len(FUNCTIONS) > 500
    assert [function.name for function in FUNCTIONS if not hasattr(library, function.name)] == []


@pytest.mark.parametrize(
    "compiler", [("cc", "-xc", "-std=c11", "-Wstrict-prototypes"), ("c++", "-xc++", "-std=c++11")]
)
def test_each_header_stands_alone(compiler):
    paths = [headers.INCLUDE / header for header in headers.HEADERS]
    flags = ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    call(*compiler, *flags, *tf.sysconfig.get_compile_flags(), *paths)


@pytest.mark.parametrize("filler", ["null", "junk"])
def test_bad_arguments_never_crash(filler, tmp_path):
    """Call each function with null handles. Its numbers are 0, or else -7 and its texts junk."""
    lines = [f'#include "{header}"' for header in headers.HEADERS]
    lines += ["#include <stdio.h>", "int main(void) {", "TF_Status* status = TF_NewStatus();"]
    for function in FUNCTIONS:
        arguments = [
            _bad_argument(parameter, filler)
            for parameter in function.parameters
            if parameter != "..."
        ]
        if function.name == "TF_DeleteStatus":
            arguments = ["NULL"]
        lines += [
            'TF_SetStatus(status, TF_OK, "");',
            f"{function.name}({', '.join(arguments)});",
            f'printf("{function.name} %d\\n", TF_GetCode(status)); fflush(stdout);',
        ]
    (tmp_path / "calls.c").write_text("\n".join([*lines, "}"]))
    # What the constructors return is not deleted.
    program = build(tmp_path / "calls.c", tmp_path, "-w")
    output = call(
        program,
        cwd=tmp_path,
        TMPDIR=str(tmp_path),
        ASAN_OPTIONS="detect_leaks=0:allocator_may_return_null=1",
    )
    codes = dict(line.split() for line in output.splitlines())
    takes_a_handle = re.compile(r"TFE?_(Graph|Session|Operation|Context|Op|TensorHandle)\*")
    silent = [
        function.name
        for function in FUNCTIONS
        if any(parameter.startswith("TF_Status*") for parameter in function.parameters)
        and takes_a_handle.search(function.parameters[0])
        and codes[function.name] == "0"
        and "Delete" not in function.name
        and function.name != "TFE_AbortCollectiveOps"  # Its status is an input.
    ]
    assert len(codes) == len(FUNCTIONS)
    assert silent == []


def _bad_argument(parameter, filler):
    kind = parameter.rsplit(" ", 1)[0].removeprefix("const ")
    if kind == "TF_Status*":
        return "status"
    if filler == "junk" and parameter.startswith("const char* ") and "path" not in parameter:
        return "NULL" if "handle" in parameter else r'"\xff junk"'
    if "*" in parameter or "&" in parameter:
        return "NULL"
    return "-7" if filler == "junk" and kind in ("int", "int64_t") else f"({kind}){{0}}"


@pytest.mark.parametrize("name", ["tensorflow", "tensorflow_cc", "tensorflow_framework"])
def test_a_program_links_against_a_shim(name, source):
    program = source.with_suffix("")
    flags = [*SANITIZERS, *tf.sysconfig.get_compile_flags(), f"-L{LIB}", f"-l{name}"]
    call("cc", source, *flags, "-o", program)
    needed = call("readelf", "-d", program)
    assert f"[lib{name}.so.2]" in needed
    assert "libtfcore" not in needed
    assert call(program, LD_LIBRARY_PATH=str(LIB)) == "2.21.0 8"


def test_a_shim_is_opened_by_its_path(source):
    source.write_text("""
#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char** argv) {
  const char* (*version)(void) = dlsym(dlopen(argv[argc - 1], RTLD_NOW), "TF_Version");
  return printf("%s", version()) < 0;
}""")
    call("cc", *SANITIZERS, source, "-ldl", "-o", source.with_suffix(""))
    assert call(source.with_suffix(""), LIB / "libtensorflow.so") == "2.21.0"


def test_python_loads_no_shim():
    script = "import tfcore; tfcore.constant(1); print(open('/proc/self/maps').read())"
    if SANITIZERS:
        pytest.skip("the child would lack the sanitizer's runtime")
    maps = call(sys.executable, "-c", script)
    assert "libtfcore.so" in maps
    assert "libtensorflow" not in maps


def test_the_config_command(source, capsys):
    assert main(["config", "--cflags", "--libs"]) == 0
    flags = shlex.split(capsys.readouterr().out)
    call("cc", *SANITIZERS, source, *flags, "-o", source.with_suffix(""))
    assert call(source.with_suffix("")) == "2.21.0 8"
    main(["config", "--libdir"])
    assert capsys.readouterr().out == f"{LIB}\n"
    main(["config", "--json"])
    assert Path(json.loads(capsys.readouterr().out)["pkgconfigdir"], "tfcore.pc").is_file()


@pytest.mark.skipif(not shutil.which("pkg-config"), reason="there is no pkg-config")
@pytest.mark.parametrize("package", ["tfcore", "tensorflow"])
def test_pkg_config(package, source):
    flags = call("pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=f"{LIB}/pkgconfig")
    call("cc", *SANITIZERS, source, *shlex.split(flags), "-o", source.with_suffix(""))
    assert call(source.with_suffix(""), LD_LIBRARY_PATH=str(LIB)) == "2.21.0 8"


@pytest.mark.skipif(not shutil.which("cmake"), reason="there is no CMake")
def test_cmake_package(source, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
cmake_minimum_required(VERSION 3.16)
project(client C)
find_package(tfcore {tf.__version__} REQUIRED)
add_executable(main main.c)
target_link_libraries(main PRIVATE tfcore::tfcore)
""")
    settings = [f"-DCMAKE_PREFIX_PATH={LIB.parent}", f"-DCMAKE_C_FLAGS={' '.join(SANITIZERS)}"]
    generator = ["-GNinja"] if shutil.which("ninja") else []
    call("cmake", *generator, "-S", tmp_path, "-B", tmp_path / "build", *settings)
    call("cmake", "--build", tmp_path / "build")
    assert call(tmp_path / "build" / "main") == "2.21.0 8"


@pytest.mark.parametrize(("client", "compiler"), [("client_graph", "cc"), ("client_eager", "c++")])
def test_conformance_client(client, compiler, shared, tmp_path):
    flags = [*SANITIZERS, *tf.sysconfig.get_compile_flags(), f"-L{LIB}", "-ltensorflow"]
    call(compiler, shared / "abi" / f"{client}.c", *flags, "-o", tmp_path / client)
    output = call(tmp_path / client, cwd=tmp_path, LD_LIBRARY_PATH=str(LIB))
    assert output == (shared / "abi" / f"{client}.expected").read_text()


def test_the_example(tmp_path):
    program = build(EXAMPLES / "c" / "run_saved_model.c", tmp_path)
    output = call(program, EXAMPLES / "digits" / "saved_model", EXAMPLES / "digits" / "images.csv")
    assert output.splitlines()[1] == "digit: 0 1 2 3 4 5 6 7 8 9"
