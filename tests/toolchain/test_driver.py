import sys
import tarfile
import zipfile

import pytest

from tfcore_build import profiles, provision
from tfcore_build.building import write_c_library
from tfcore_build.cli import main
from tfcore_build.compiling import first_errors
from tfcore_build.describing import GUIDE, with_current_tables
from tfcore_build.profiles import Catalog
from tfcore_build.project import BuildError
from tfcore_build.recipe import Recipe

TAG = "cp{}{}".format(*sys.version_info)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    for name in ["ANDROID_NDK_HOME", "ANDROID_NDK_ROOT", "ANDROID_NDK", "TFCORE_CONFIG", "CXX"]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(profiles, "host_platform", lambda: "linux")
    monkeypatch.setenv("TFCORE_BUILD_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_list_configs_names_everything(capsys):
    assert main(["--list-configs"]) == 0
    listed = {line.split()[0] for line in capsys.readouterr().out.splitlines()}
    assert listed >= {*Catalog.load().profiles, *Catalog.load().targets}


def test_dry_run_fetches_and_writes_nothing(capsys, cache, tmp_path):
    assert main(["--dry-run", "--config=elinux_aarch64", f"--out={tmp_path / 'out'}"]) == 0
    said = capsys.readouterr().out
    assert f"wheel.tags={TAG}-{TAG}-manylinux_2_28_aarch64" in said
    assert "a wheel and the C library" in said
    assert not cache.exists()
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        (["--config=nonncl"], {}, "Did you mean `nonccl`?"),
        (["--config=asan"], {"TFCORE_CONFIG": "tsan"}, "conflicts"),
        (["--ops-from=nowhere"], {}, "cannot read the model nowhere"),
        (["--python=3.9"], {}, "needs Python 3.10 or later"),
        (["--target=android-arm64"], {}, "ANDROID_NDK_HOME is not set"),
        (["--config=android_arm64"], {"ANDROID_NDK_HOME": "no-ndk"}, "does not exist"),
        (["--target=ios-arm64"], {"PATH": ""}, "found no iOS SDK"),
        ([], {"CXX": "no-such-compiler"}, "found no C++ compiler (no-such-compiler)"),
    ],
)
def test_fails_before_anything_is_fetched(arguments, env, message, capsys, cache, monkeypatch):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    assert main(arguments) == 1
    assert message in capsys.readouterr().err
    assert not cache.exists()


def test_windows_resolves_but_does_not_build(monkeypatch):
    monkeypatch.setattr(profiles, "host_platform", lambda: "windows")
    with pytest.raises(BuildError, match="no Windows port"):
        Recipe.make().prepare()


def test_android_uses_the_ndk(tmp_path, monkeypatch):
    file = tmp_path / "build" / "cmake" / "android.toolchain.cmake"
    file.parent.mkdir(parents=True)
    file.touch()
    monkeypatch.setenv("ANDROID_NDK_ROOT", str(tmp_path))
    recipe = Recipe.make(["android_arm64"])
    recipe.prepare()
    expected = {
        "CMAKE_TOOLCHAIN_FILE": str(file),
        "ANDROID_ABI": "arm64-v8a",
        "TFCORE_PYTHON": "OFF",
    }
    assert recipe.defines().items() >= expected.items()


def test_ios_takes_nothing_from_the_mac(monkeypatch):
    monkeypatch.setattr(profiles, "host_platform", lambda: "macos")
    assert Recipe.make().defines()["CMAKE_OSX_DEPLOYMENT_TARGET"] == "13.3"
    defines = Recipe.make(target="ios-arm64").defines()
    assert (defines["CMAKE_SYSTEM_NAME"], defines["CMAKE_OSX_DEPLOYMENT_TARGET"]) == ("iOS", "16.3")


def test_pip_and_the_driver_agree(monkeypatch):
    monkeypatch.setenv("TFCORE_CONFIG", "nonccl,dynamic_kernels")
    settings = Recipe.from_environment().settings()
    assert settings == Recipe.make(["dynamic_kernels", "nonccl"]).settings()
    assert settings["cmake.define.TFCORE_DYNAMIC_KERNELS"] == "ON"


def test_profiles_that_share_a_folder_set_the_same_options():
    # CMake remembers an option, so one that is only sometimes set would leak into the next build.
    plain = Recipe.make()
    for profile in Catalog.load().profiles.values():
        if profile.group != "platform":
            recipe = Recipe.make([profile.name])
            if recipe.build_dir == plain.build_dir:
                assert recipe.defines().keys() == plain.defines().keys(), profile.name
    assert Recipe.make(["dynamic_kernels"]).build_dir == plain.build_dir
    assert Recipe.make(["dbg"]).build_dir != plain.build_dir


def test_a_failed_fetch_says_why_and_is_tried_again(tmp_path, monkeypatch):
    client = tmp_path / "micromamba"
    client.write_text("#!/bin/sh\necho no route to the channel; exit 1\n")
    client.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    packages = provision.CondaPackages("tool", ("tool=1",), "linux-64")
    with pytest.raises(BuildError, match=r"(?s)cannot fetch tool=1 .*no route to the channel"):
        packages.fetch()

    fills = []
    for _ in range(2):
        provision.fill_once(packages.prefix, "tool", lambda: fills.append(packages.prefix.mkdir()))
    assert len(fills) == 1


def test_the_c_library_holds_no_python(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.whl", "w") as wheel:
        for name in ["__init__.py", "_core.so", "lib/libtfcore.so", "include/c/api.h"]:
            wheel.writestr(f"tfcore/{name}", name)
    with tarfile.open(write_c_library(tmp_path / "a.whl", tmp_path / "c.tar.gz")) as archive:
        assert archive.getnames() == [
            "c/LICENSE",
            "c/NOTICE",
            "c/include/c/api.h",
            "c/lib/libtfcore.so",
        ]


def test_a_failed_build_shows_its_first_error():
    log = "\n".join(["[1/9] one", "FAILED: a.o", "a.cc:1: error: oops", *["more"] * 100])
    assert first_errors(log).splitlines()[:2] == ["  FAILED: a.o", "  a.cc:1: error: oops"]


def test_the_guide_is_current():
    guide = GUIDE.read_text(encoding="utf-8")
    assert "| `dynamic_kernels` |" in guide
    assert guide == with_current_tables(guide, Catalog.load()), "run scripts/build.py --update-docs"
