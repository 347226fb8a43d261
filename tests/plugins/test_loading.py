"""Plugins are built from source, dropped into a folder on sys.path, and used from a new process."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tfcore as tf

EXAMPLE = Path(__file__).parents[2] / "plugins" / "example_kernel" / "example_kernel.c"
USE = "print(tf.raw_ops.SoftShrink(x=[-2.0, 0.25, 3.0]).numpy().tolist())"
ANSWER = "[-1.5, 0.0, 2.5]"

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and a C compiler"
)


def compile_library(source, target, *flags):
    if isinstance(source, str):
        path = target.with_suffix(".c")
        path.write_text(
            '#include "tensorflow/c/kernels.h"\n#include "tensorflow/c/ops.h"\n' + source
        )
        source = path
    strict = ["-std=c11", "-Wall", "-Werror", *tf.sysconfig.get_compile_flags()]
    command = [
        "cc",
        "-shared",
        "-fPIC",
        *strict,
        source,
        "-o",
        target,
        "-Wl,--no-as-needed",
        *flags,
    ]
    subprocess.run(command, check=True)
    return target


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    target = tmp_path_factory.mktemp("build") / "libexample.so"
    return compile_library(EXAMPLE, target, *tf.sysconfig.get_link_flags())


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "site-packages" / "tfcore-plugins"
    path.mkdir(parents=True, mode=0o755)
    return path


def run(folder, code=USE, *options, roots=(), cwd=None):
    paths = [folder.parent, *roots, *filter(None, [os.environ.get("PYTHONPATH")])]
    result = subprocess.run(
        [sys.executable, *options, "-c", f"import tfcore as tf\n{code}"],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, paths))},
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.strip(), result.stderr


def test_the_example_works_eagerly_and_in_a_graph(folder, example):
    shutil.copy(example, folder)
    code = f"""
{USE}
with tf.Graph().as_default(), tf.compat.v1.Session() as session:
    x = tf.compat.v1.placeholder(tf.float32, [None, 2])
    y = tf.raw_ops.SoftShrink(x=x, threshold=1.0)
    print(y.shape, session.run(y, {{x: [[3, -0.5]]}}).tolist())
try:
    tf.raw_ops.SoftShrink(x=1.0, threshold=-1.0)
except tf.errors.InvalidArgumentError as error:
    print("must not be negative" in error.message)
"""
    assert run(folder, code) == (f"{ANSWER}\n(None, 2) [[2.0, 0.0]]\nTrue", "")


def test_a_plugin_that_names_no_runtime_loads_and_our_symbols_stay_local(folder):
    compile_library(EXAMPLE, folder / "libexample.so")
    code = f"{USE}\nimport ctypes\nprint(hasattr(ctypes.CDLL(None), 'TF_NewStatus'))"
    assert run(folder, code) == (f"{ANSWER}\nFalse", "")


def test_a_plugin_linked_against_tensorflow_loads(folder, tmp_path):
    stand_in = compile_library("", tmp_path / "tf.so", "-Wl,-soname,libtensorflow_framework.so.2")
    compile_library(EXAMPLE, folder / "libexample.so", stand_in)
    assert run(folder) == (ANSWER, "")


def test_a_plugin_starts_once_however_it_is_reached(folder, example, tmp_path):
    shutil.copy(example, folder)
    (tmp_path / "lib64").symlink_to(folder.parent)
    assert run(folder, roots=[tmp_path / "lib64"]) == (ANSWER, "")


def test_each_bad_file_costs_one_warning_that_names_it(folder, example, tmp_path):
    good = example.read_bytes()
    shutil.copy(example, folder / "a_good.so")
    dependency = compile_library("", tmp_path / "dep.so", "-Wl,-soname,libabsent.so.1")
    compile_library(EXAMPLE, folder / "dependency.so", dependency)
    compile_library(
        "void TF_Nope(void); void TF_InitKernel(void) { TF_Nope(); }", folder / "symbol.so"
    )
    compile_library("int unrelated(void) { return 1; }", folder / "no_entry.so")
    (folder / "clash.so").write_bytes(good)
    (folder / "empty.so").touch()
    (folder / "text.so").write_text("This is no library, but it is longer than a header. " * 3)
    (folder / "header.so").write_bytes(good[:200])
    (folder / "body.so").write_bytes(good[: len(good) // 3])
    (folder / "machine.so").write_bytes(good[:18] + b"\x16\0" + good[20:])
    (folder / "folder.so").mkdir()
    (folder / "link.so").symlink_to("gone.so")
    causes = {
        "dependency": "libabsent.so.1",
        "symbol": "TF_Nope",
        "no_entry": "TF_InitKernel",
        "clash": "SoftShrink is already registered",
        "empty": "the file is empty",
        "text": "not a shared library",
        "header": "truncated",
        "body": "truncated",
        "machine": "architecture",
        "folder": "not a file",
        "link": "link to nothing",
    }
    output, warnings = run(folder, USE, "-W", "error")
    assert output == ANSWER
    assert len(warnings.splitlines()) == len(causes)
    for name, cause in causes.items():
        assert any(f"{folder / name}.so: " in w and cause in w for w in warnings.splitlines()), name


def test_a_plugin_that_fails_halfway_registers_nothing(folder):
    source = """
void TF_InitKernel(void) {
  TF_Status* status = TF_NewStatus();
  TF_RegisterOpDefinition(TF_NewOpDefinitionBuilder("First"), status);
  TF_OpDefinitionBuilder* second = TF_NewOpDefinitionBuilder("Second");
  TF_OpDefinitionBuilderAddInput(second, "x: flaot");
  TF_RegisterOpDefinition(second, status);
  TF_DeleteStatus(status);
}"""
    compile_library(source, folder / "halfway.so")
    output, warnings = run(folder, "print(hasattr(tf.raw_ops, 'First'))")
    assert output == "False"
    assert "flaot" in warnings


def test_untrusted_folders_are_not_used(folder, example, tmp_path):
    shutil.copy(example, folder)
    folder.chmod(0o777)
    shutil.copytree(folder, tmp_path / "tfcore-plugins")
    (tmp_path / "tfcore-plugins").chmod(0o755)
    code = "print(hasattr(tf.raw_ops, 'SoftShrink'))"
    output, warnings = run(folder, code, roots=[tmp_path], cwd=tmp_path)
    assert output == "False"
    assert "anyone may write" in warnings


def test_a_kernel_reads_attributes_of_every_kind_and_cannot_break_its_schema(folder):
    source = r"""
#include <stdio.h>
static void* create(TF_OpKernelConstruction* c) {
  TF_Status* s = TF_NewStatus();
  int32_t count, total, sizes[2]; TF_Bool flag; TF_DataType type; TF_Tensor* tensor;
  char storage[8], *words[2]; size_t lengths[2];
  TF_OpKernelConstruction_GetAttrSize(c, "words", &count, &total, s);
  TF_OpKernelConstruction_GetAttrStringList(c, "words", words, lengths, 2, storage, 8, s);
  TF_OpKernelConstruction_GetAttrInt32List(c, "sizes", sizes, 2, s);
  TF_OpKernelConstruction_GetAttrBool(c, "flag", &flag, s);
  TF_OpKernelConstruction_GetAttrType(c, "kind", &type, s);
  TF_OpKernelConstruction_GetAttrTensor(c, "start", &tensor, s);
  TF_OpKernelConstruction_GetAttrBool(c, "sizes", &flag, s);
  printf("%d %d %.*s %d %d %d %d %d\n", count, total, (int)lengths[1], words[1], sizes[1], flag,
         type, *(int32_t*)TF_TensorData(tensor), TF_GetCode(s));
  fflush(stdout);
  TF_DeleteTensor(tensor);
  TF_DeleteStatus(s);
  return NULL;
}
static void compute(void* kernel, TF_OpKernelContext* c) {
  TF_Status* s = TF_NewStatus();
  if (!TF_AllocateOutput(c, 0, TF_INT8, NULL, 0, 1, s)) TF_OpKernelContext_Failure(c, s);
  TF_DeleteStatus(s);
}
void TF_InitKernel(void) {
  TF_OpDefinitionBuilder* op = TF_NewOpDefinitionBuilder("Probe");
  TF_OpDefinitionBuilderAddOutput(op, "y: double");
  TF_OpDefinitionBuilderAddAttr(op, "words: list(string) = ['ab', 'cde']");
  TF_OpDefinitionBuilderAddAttr(op, "sizes: list(int) >= 1 = [4, -5, 6]");
  TF_OpDefinitionBuilderAddAttr(op, "flag: bool = true");
  TF_OpDefinitionBuilderAddAttr(op, "kind: {realnumbertype, bool} = DT_HALF");
  TF_OpDefinitionBuilderAddAttr(op, "start: tensor = { dtype: DT_INT32 int_val: 9 }");
  TF_RegisterOpDefinition(op, NULL);
  TF_RegisterKernelBuilder("", TF_NewKernelBuilder("Probe", "CPU", create, compute, NULL), NULL);
}"""
    compile_library(source, folder / "probe.so")
    code = "try: tf.raw_ops.Probe()\nexcept tf.errors.InvalidArgumentError as e: print(e.message)"
    attributes, failure = run(folder, code)[0].splitlines()
    assert attributes == "2 5 cde -5 1 19 9 3"
    assert "must be float64" in failure
