"""Where plugins are looked for, in which order, and which are left alone."""

import os
import sys

from tests.plugins.support import compile_library, statuses, warnings_in

NOISY = '#include <stdio.h>\n__attribute__((constructor)) void f(void) { fputs("ran", stderr); }'


def started(stderr):
    return [line.split()[1] for line in stderr.splitlines() if line.startswith("started")]


def test_the_order_is_fixed_and_each_file_starts_once(site, write_plugin):
    root = site.root
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    user = root / "user" / "lib" / version / "site-packages"
    write_plugin(user / "tfcore-plugins" / "libuser.so", "User")
    write_plugin(site.folder.with_name("acme-plugins") / "z.so", "Acme")
    first = write_plugin(site.folder / "a.so.1.2", "First")
    write_plugin(site.folder / "b.so", "Second")
    write_plugin(site.folder / "nested" / "c.so", "Nested")
    write_plugin(root / "vendor" / "tensorflow-plugins" / "d.so", "Vendor")
    write_plugin(root / "extra" / "e.so", "Extra")
    device = write_plugin(root / "device" / "f.so", "Device")
    (site.folder / "link.so").symlink_to(first)
    os.link(first, site.folder / "same.so")
    (site.folder / "b.so.sha256").write_text("no library")
    (root / "lib64").symlink_to(site.folder.parent)
    site.paths += [root / "lib64", user]
    records, stderr = site.records(
        "import sys; sys.path.append('vendor')",
        PYTHONUSERBASE=root / "user",
        TFCORE_PLUGIN_PATH=f":{root / 'extra'}:{site.folder}",
        TF_PLUGGABLE_DEVICE_LIBRARY_PATH=device,
    )
    assert started(stderr) == ["User", "Acme", "First", "Second", "Vendor", "Extra", "Device"]
    assert set(statuses(records).values()) == {"loaded"}
    assert records["b.so"]["provides"] == {"op": ["Second"]}
    assert not warnings_in(stderr)


def test_the_working_and_script_directories_are_never_searched(site, write_plugin):
    write_plugin(site.root / "work" / "tfcore-plugins" / "a.so", "Work")
    write_plugin(site.root / "work" / "b.so", "Loose")
    write_plugin(site.root / "app" / "tfcore-plugins" / "c.so", "App")
    write_plugin(site.folder / "d.so", "Site")
    script = site.root / "app" / "main.py"
    script.write_text("import tfcore")
    site.paths += [site.root / "work", site.root / "app", "."]
    result = site.python(script, cwd=site.root / "work", TFCORE_PLUGIN_PATH=":")
    assert started(result.stderr) == ["Site"]
    script.write_text("import sys; sys.frozen = True; sys._MEIPASS = sys.path[0]; import tfcore")
    assert started(site.python(script, cwd=site.root / "work").stderr) == ["App", "Site"]


def test_what_anyone_may_replace_is_refused(site, write_plugin):
    places = {name: site.root / name / "site" / "tfcore-plugins" for name in "abcde"}
    for name, folder in places.items():
        write_plugin(folder / f"{name}.so", name.upper())
        site.paths.append(folder.parent)
    (places["a"] / "script.py").write_text("import tfcore; print('ran')")
    places["a"].chmod(0o777)
    places["b"].chmod(0o1777)
    (places["c"] / "c.so").chmod(0o666)
    (site.root / "d").chmod(0o777)
    (site.root / "e").chmod(0o1777)
    records, stderr = site.records()
    assert started(stderr) == ["E"]
    assert len(warnings_in(stderr)) == 5
    assert f"chmod o-w {site.root / 'd'}`" in records["d.so"]["remedy"]


def test_other_programs_files_are_never_run(site):
    foreign = site.folder.with_name("editor-plugins")
    compile_library(NOISY, foreign / "a.so", link=False)
    compile_library(NOISY, site.folder / "helper.so")
    (foreign / "b.so").write_text("no library")
    (foreign / "c.py").write_text("raise SystemExit('ran')")
    records, stderr = site.records(TFCORE_STRICT_PLUGINS=1)
    assert statuses(records) == dict.fromkeys(["a.so", "b.so", "c.py", "helper.so"], "ignored")
    assert stderr == ""


def test_all_or_some_can_be_disabled(site, write_plugin):
    for name in ("one", "two", "three", "four"):
        write_plugin(site.folder / f"lib{name}.so", name.title())
    (site.folder / "broken.so").touch()
    records, stderr = site.records(TFCORE_DISABLE_PLUGINS=1)
    assert (set(statuses(records).values()), stderr) == ({"disabled"}, "")
    _, stderr = site.records(
        TFCORE_DISABLE_PLUGINS=f"one, libth*:{site.folder}/libfour.so,broken.so"
    )
    assert stderr.split() == ["started", "Two"]


def test_with_no_plugins_the_loader_is_not_even_imported(site):
    code = "import sys; print([name for name in sys.modules if 'plugins.' in name])"
    assert site.run(code).stdout.strip() == "[]"
    assert not (site.root / "cache").exists()
