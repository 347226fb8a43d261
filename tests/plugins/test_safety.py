"""A bad plugin costs one warning that gives its path, the cause and a remedy."""

import os
import random
import shutil
import subprocess

import pytest

from tests.plugins.support import compile_library, kernel_plugin, statuses, warnings_in
from tests.processes import without_preloads
from tfcore._plugins import _reading
from tfcore._plugins._records import NotOurs, PluginError

HANG = "for (;;) sleep(1);"
SHARED_CASES = {
    "dangling_symlink": "dangling link",
    "duplicate_kernel_two_names": "clashes with",
    "duplicate_optimizer_two_names": "clashes with",
    "empty_file": "empty",
    "folder_named_so": "folder",
    "init_abort": "crashed with SIGABRT",
    "init_error_device": "no driver found",
    "init_error_graph": "no licence found",
    "init_error_profiler": "no counters found",
    "init_hang": "hung",
    "init_segfault": "crashed with SIGSEGV",
    "missing_dependency": "libnot_installed.so.1",
    "text_file": "not a shared library",
    "truncated_body": "truncated",
    "truncated_header": "truncated",
    "undefined_symbol": "TF_NoSuchFunction",
    "wrong_arch": "wrong architecture",
}
STARTS = ("healthy", "not_linked", "duplicate_", "readme_")


def test_the_shared_accidents(site, shared, monkeypatch):
    """Cases that start nothing share a process; the others would clash with each other."""
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    script = shared / "abi" / "make_broken_plugins.sh"
    subprocess.run(["sh", script, site.root / "made"], env=without_preloads(), check=True)
    # AddressSanitizer would turn the deliberate fault into an ordinary exit.
    monkeypatch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "") + ":handle_segv=0")
    names = sorted(os.listdir(site.root / "made"))
    assert len(names) == 23
    for name in names:
        (site.root / name / "lib").mkdir(parents=True)
        (site.root / name / "lib64").symlink_to("lib")
        (site.root / "made" / name).rename(site.root / name / "lib" / "tensorflow-plugins")
    starters = [name for name in names if name.startswith(STARTS)]
    for group in [*([name] for name in starters), sorted(set(names) - set(starters))]:
        site.paths = [site.root / name / folder for name in group for folder in ("lib", "lib64")]
        limit = 2 if "init_hang" in group else 60
        result = site.run("print(int(tf.constant(1) + 1))", TFCORE_PLUGIN_TIMEOUT=limit)
        assert result.stdout == "2\n"
        assert result.stderr.count("PLUGIN-INIT") == (group[0] in starters), group
        failing = [name for name in group if name in SHARED_CASES]
        for name, warning in zip(failing, warnings_in(result.stderr), strict=True):
            assert SHARED_CASES[name] in warning.partition(f"{name}/lib/")[2].partition(": ")[2]


def test_each_bad_plugin_costs_one_warning_and_registers_nothing(site, write_plugin):
    good = write_plugin(site.folder / "a_good.so", "Good").read_bytes()
    write_plugin(site.folder / "clash.so", "Good")
    write_plugin(site.folder / "builtin.so", "MatMul")
    (site.folder / "narrow.so").write_bytes(good[:4] + b"\1" + good[5:])
    (site.folder / "windows.so").write_bytes(b"MZ" + bytes(200))
    os.mkfifo(site.folder / "pipe.so")
    halfway = """TF_OpDefinitionBuilder* op = TF_NewOpDefinitionBuilder("Second");
        TF_OpDefinitionBuilderAddInput(op, "x: flaot"); TF_RegisterOpDefinition(op, NULL);"""
    site.build(kernel_plugin("Halfway", halfway), "halfway")
    site.build(kernel_plugin("Exit", 'puts("no \\xff licence"); exit(0);'), "exit")
    site.build(kernel_plugin("AtExit", "atexit(abort);"), "at_exit")
    site.build(kernel_plugin("Flood", 'for (;;) puts("busy");'), "flood")
    site.build(kernel_plugin("Fork", f"fork(); {HANG}"), "forks")
    early = "__attribute__((constructor)) static void early(void) { abort(); }"
    site.build(kernel_plugin("Early", top=early), "early")
    cxx = (
        "void _ZN10tensorflow8OpKernelD2Ev(void); void f(void) { _ZN10tensorflow8OpKernelD2Ev(); }"
    )
    site.build(cxx, "cxx_only")
    site.build(kernel_plugin("Cxx", top=cxx), "cxx")
    causes = {
        "clash": f"clashes with {site.folder}/a_good.so",
        "builtin": "clashes with tfcore",
        "narrow": "built for 32-bit",
        "windows": "Windows",
        "pipe": "not a file",
        "halfway": "flaot",
        "exit": 'status 0 while starting in a trial process, after printing "no',
        "at_exit": "SIGABRT (Aborted) as its trial process exited",
        "flood": "hung",
        "forks": "hung",
        "early": "crashed with SIGABRT",
        "cxx_only": "C++ ABI",
        "cxx": "C++ ABI",
    }
    code = "import tfcore as tf; print([hasattr(tf.raw_ops, n) for n in ('Good', 'Halfway')])"
    result = site.python("-W", "error", "-c", code, TFCORE_PLUGIN_TIMEOUT=2)
    assert result.stdout == "[True, False]\n"
    first, *warnings = result.stderr.splitlines()
    assert first.split() == ["started", "Good"]
    for (name, cause), warning in zip(sorted(causes.items()), warnings, strict=True):
        assert warning.startswith(f"tfcore: skipped plugin {site.folder / name}.so: ")
        assert cause in warning


def test_strict_mode_makes_it_an_import_error_but_the_command_still_explains(site):
    (site.folder / "empty.so").touch()
    result = site.run(status=1, TFCORE_STRICT_PLUGINS=1)
    assert f"ImportError: tfcore could not load plugin {site.folder}/empty.so" in result.stderr
    result = site.python("-m", "tfcore", "plugins", TFCORE_STRICT_PLUGINS=1)
    assert "reason:  the file is empty" in result.stdout


def test_a_plugin_loads_once_its_library_and_driver_are_installed(site):
    library = compile_library("", site.root / "libdep.so", "-Wl,-soname,libdep.so", link=False)
    site.build(kernel_plugin("Linked"), "linked", library, "-Wl,-rpath,$ORIGIN/../libs")
    site.build(kernel_plugin("Driven", 'if (access("driver", F_OK)) abort();'), "driven")
    records, _ = site.records()
    assert "missing library libdep.so" in records["linked.so"]["reason"]
    assert records["driven.so"]["status"] == "failed"
    (site.root / "driver").touch()
    records, _ = site.records(f"import ctypes; ctypes.CDLL('{library}')")
    assert statuses(records) == {"driven.so": "loaded", "linked.so": "loaded"}
    (site.folder.parent / "libs").mkdir()
    library.rename(site.folder.parent / "libs" / library.name)
    assert set(statuses(site.records()[0]).values()) == {"loaded"}


@pytest.mark.parametrize(
    "setting",
    [
        "sys.frozen = True",
        "sys.executable = '/missing/python'",
        "sys.executable = os.path.abspath('python-fails')",
        "signal.signal(signal.SIGCHLD, signal.SIG_IGN); os.close(0)",
    ],
)
def test_trials_protect_programs_that_cannot_start_a_python(site, write_plugin, setting):
    (site.root / "python-fails").symlink_to(shutil.which("false"))
    write_plugin(site.folder / "good.so", "Good")
    site.build(kernel_plugin("Bad", "abort();"), "bad")
    records, stderr = site.records(f"import os, signal, sys; {setting}")
    assert statuses(records) == {"bad.so": "failed", "good.so": "loaded"}
    assert stderr.count("started") == 1


def test_with_no_child_process_at_all_a_sound_plugin_still_loads(site, write_plugin):
    write_plugin(site.folder / "good.so", "Good")
    setting = "import os\ndef no(*a, **k): raise OSError(38, 'no')\nos.fork = os.posix_spawn = no"
    assert statuses(site.records(setting)[0]) == {"good.so": "loaded"}
    assert not (site.root / "cache").exists()


def test_reading_a_damaged_library_gives_a_reason_and_no_other_error(tmp_path, write_plugin):
    path = write_plugin(tmp_path / "damaged.so", "Damaged")
    good, chance, refusals = path.read_bytes(), random.Random(0), 0
    for _ in range(400):
        data = bytearray(good)
        for _ in range(20):
            data[chance.randrange(chance.choice([1500, len(data)]))] = chance.randrange(256)
        path.write_bytes(data)
        try:
            _reading.read_library(str(path), is_meant=True)
        except (PluginError, NotOurs):
            refusals += 1
    assert 0 < refusals < 400
