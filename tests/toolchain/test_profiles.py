import pytest

from tfcore_build.profiles import Catalog, resolve, split_names
from tfcore_build.project import BuildError


@pytest.mark.parametrize("host", ["linux", "macos", "windows"])
def test_defaults_follow_the_host(host):
    plan = resolve([], host=host)
    assert plan.names == [host, "monolithic", "short_logs"]
    assert plan.target is None
    assert plan.toolchain == "system"


def test_a_chosen_profile_replaces_the_default_of_its_group():
    plan = resolve(["verbose_logs", "dynamic_kernels", "nonccl"], host="linux")
    assert plan.names == ["linux", "dynamic_kernels", "nonccl", "verbose_logs"]


def test_order_and_repeats_do_not_matter():
    assert resolve(["cuda", "nonccl"], host="linux") == resolve(
        ["nonccl", "cuda", "nonccl"], host="linux"
    )


def test_lists_split_at_commas_and_spaces():
    assert split_names(["a,b", "", " c , d,"]) == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    ("target", "alias", "host", "toolchain", "wheel"),
    [
        ("linux-aarch64", "elinux_aarch64", "linux", "conda", True),
        ("android-arm64", "android_arm64", "linux", "ndk", False),
        ("android-arm64", "android_arm64", "macos", "ndk", False),
        ("ios-arm64", "ios_arm64", "macos", "xcode", False),
    ],
)
def test_every_spelling_of_a_cross_build(target, alias, host, toolchain, wheel):
    for configs, named in [(["cross-compile"], target), ([], target), ([], alias), ([alias], None)]:
        plan = resolve(configs, named, host=host)
        assert (plan.target.name, plan.toolchain, plan.gives_wheel) == (target, toolchain, wheel)
        assert "cross-compile" in plan.names
        assert host not in plan.names


@pytest.mark.parametrize(
    ("configs", "target", "message"),
    [
        (
            ["dynamic_kernel"],
            None,
            "Did you mean `dynamic_kernels`",
        ),
        (["NoNCCL"], None, "Did you mean `nonccl`"),
        (["zzz"], None, "unknown profile `zzz`. The profiles are: linux"),
        (["linux-aarch64"], None, "Pass --target=linux-aarch64"),
        ([], "linux-arm64", "unknown target `linux-arm64`. Did you mean `linux-aarch64`"),
        (["cross-compile"], None, "needs --target"),
        (["monolithic", "dynamic_kernels"], None, "`monolithic` conflicts with `dynamic_kernels`"),
        (["tsan", "asan"], None, "`asan` conflicts with `tsan`"),
        (["short_logs", "verbose_logs"], None, "conflicts"),
        (["native", "manylinux"], None, "`manylinux` conflicts with `native`"),
        (["native"], "ios-arm64", r"`cross-compile` \(from `ios-arm64`\) conflicts with `native`"),
        (["linux"], "android-arm64", "`linux` conflicts with `cross-compile`"),
        (["cuda", "android_arm64"], None, "`cuda` conflicts with `android-arm64`"),
        (["dynamic_kernels"], "ios-arm64", "conflicts with `ios-arm64`"),
        (["ios_arm64"], "android-arm64", "one target"),
        (["macos"], None, "builds on macos, and this is linux"),
    ],
)
def test_refusals(configs, target, message):
    with pytest.raises(BuildError, match=message):
        resolve(configs, target, host="linux")


def test_includes_nest_and_may_form_a_cycle():
    profiles = {
        "a": {"description": "", "includes": ["b"]},
        "b": {"description": "", "includes": ["c", "a"]},
        "c": {"description": "", "conflicts": ["d"]},
        "d": {"description": ""},
    }
    catalog = Catalog.load({"profiles": profiles, "targets": {}})
    assert resolve(["a"], catalog=catalog).names == ["a", "b", "c"]
    with pytest.raises(BuildError, match=r"`c` \(from `a`\) conflicts with `d`"):
        resolve(["a", "d"], catalog=catalog)


def test_the_declarations_refer_only_to_each_other():
    catalog = Catalog.load()
    for entry in [*catalog.profiles.values(), *catalog.targets.values()]:
        assert {*entry.includes, *entry.conflicts} <= set(catalog.profiles), entry.name
