"""A plugin's calls reach tfcore however it was linked, and even beside another runtime."""

import pytest

from tests.plugins.support import EXAMPLES, compile_library, kernel_plugin, statuses
from tests.processes import UNDER_SANITIZER

EXAMPLE = EXAMPLES / "example_kernel" / "example_kernel.c"
USE = "print(tf.raw_ops.SoftShrink(x=[-2.0, 0.25, 3.0]).numpy().tolist())"
ANSWER = "[-1.5, 0.0, 2.5]\n"


@pytest.fixture(scope="module")
def rival(tmp_path_factory):
    """Stands in for TensorFlow's library. No call may ever reach it."""
    folder = tmp_path_factory.mktemp("rival")
    (folder / "map").write_text("tensorflow { global: TF_*; };")
    names = ("TF_NewStatus", "TF_NewOpDefinitionBuilder", "TF_RegisterOpDefinition")
    source = "".join(f"void {name}(void) {{ __builtin_trap(); }}" for name in names)
    flags = ["-Wl,-soname,libtensorflow_cc.so.2", f"-Wl,--version-script={folder / 'map'}"]
    return compile_library(source, folder / "libtensorflow_cc.so.2", *flags, link=False)


@pytest.mark.parametrize("runtime", ["tfcore", "tensorflow", "none"])
def test_however_it_was_linked(site, rival, runtime):
    flags = [rival, f"-Wl,-rpath,{rival.parent}"] if runtime == "tensorflow" else []
    site.build(EXAMPLE, "example", *flags, link=runtime == "tfcore")
    is_global = "import ctypes; print(hasattr(ctypes.CDLL(None), 'TF_NewStatus'))"
    has_rival = "print('libtensorflow' in open('/proc/self/maps').read())"
    result = site.run(f"{USE}\n{is_global}\n{has_rival}")
    assert (result.stdout, result.stderr) == (f"{ANSWER}False\nFalse\n", "")
    before = f"import ctypes; ctypes.CDLL('{rival}', ctypes.RTLD_GLOBAL)"
    assert site.python("-c", f"{before}\nimport tfcore as tf\n{USE}").stdout == ANSWER


@pytest.mark.parametrize("before", ["", "import os; vars(os).pop('memfd_create', None)"])
def test_a_copy_finds_the_libraries_and_files_beside_its_original(site, rival, before):
    libs = site.folder.parent / "acme.libs"
    inner = kernel_plugin("Inner").replace("TF_InitKernel", "Inner")
    compile_library(inner, libs / "libinner.so", rival, link=False)
    compile_library("", libs / "liblate.so", link=False)
    body = """Inner(); Dl_info info; dladdr(TF_InitKernel, &info); char path[4096];
        if (!dlopen("liblate.so", RTLD_NOW) || !realpath(info.dli_fname, path)) abort();
        fprintf(stderr, "%s\\n", path);"""
    if UNDER_SANITIZER:  # Its dlopen ignores the caller's search path.
        body = body.replace("liblate.so", str(libs / "liblate.so"))
    source = kernel_plugin("Outer", body, "#include <dlfcn.h>\nvoid Inner(void);")
    flags = ["-D_GNU_SOURCE", rival, f"-L{libs}", "-linner", "-ldl"]
    plugin = site.build(source, "outer", *flags, "-Wl,-rpath,$ORIGIN/../acme.libs", link=False)
    records, stderr = site.records(before)
    assert records["outer.so"]["provides"] == {"op": ["Inner", "Outer"]}
    assert str(plugin) in stderr.splitlines()


def test_constructors_register_too_and_may_call_the_entry_point(site):
    constructor = "__attribute__((constructor)) static void early(void) { TF_InitKernel(); }"
    site.build(kernel_plugin("Both") + constructor, "both")
    site.build(
        (kernel_plugin("Only") + constructor)
        .replace("{ TF_InitKernel", "{ Register")
        .replace("void TF_InitKernel", "static void Register"),
        "only",
    )
    assert statuses(site.records()[0]) == {"both.so": "loaded", "only.so": "loaded"}
