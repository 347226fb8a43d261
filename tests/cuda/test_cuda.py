"""The CUDA backend: on the stand-in for NVIDIA's libraries, and on a GPU if there is one."""

from pathlib import Path

import pytest

import tfcore as tf
from tests.cuda import stand_in
from tests.plugins.support import Site

HERE = Path(__file__).parent
SUITES = [HERE / "gpu_suite.py", *(HERE.parent / "plugins").glob("*_suite.py")]
PYTEST = ["-B", "-m", "pytest", "-q", "-ra", "-p", "no:cacheprovider"]
ASK_FOR_THE_GPU = """
import sys
[record] = [r for r in tf.plugins.status() if r.path.endswith("on_stand_in.so")]
assert record.status == "loaded" and tf.config.list_physical_devices("GPU") == []
assert (tf.constant(1.0) + 1).device.endswith("CPU:0")
print(f"{record.reason}. {record.remedy}")
print("asking", file=sys.stderr, flush=True)
with tf.device("GPU:0"):
    assert tf.constant(1.0) + 1 == 2
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return stand_in.build(tmp_path_factory.mktemp("stand_in"))


@pytest.fixture
def site(tmp_path, built):
    return stand_in.install(built, Site(tmp_path))


def run_two_ranks(site):
    ranks = [site.start(HERE / "two_ranks.py", str(rank), site.root) for rank in range(2)]
    try:
        for process in ranks:
            assert not process.communicate(timeout=200)[1] and process.returncode == 0
    finally:
        for process in ranks:
            process.kill()


def absence(site, **env):
    """What the plugin's record says. The import must be quiet, and a request must say the same."""
    result = site.run(ASK_FOR_THE_GPU, **env)
    warning = f"tfcore: what asks for GPU runs elsewhere, since {result.stdout}"
    assert result.stderr == f"asking\n{warning}"
    return result.stdout


def test_the_suites_pass_on_the_stand_in(site):
    site.pytest(*SUITES)


def test_collectives_between_two_processes(site):
    run_two_ranks(site)


def test_the_suites_pass_on_a_gpu(tmp_path):
    gpus = tf.config.list_physical_devices("GPU")
    if not gpus:
        reasons = [record.reason for record in tf.plugins.status() if "cuda" in record.path]
        pytest.skip(f"not run on a GPU: {(reasons or ['tfcore-cuda is not installed'])[0]}")
    said = Site(tmp_path).python(*PYTEST, *SUITES).stdout
    if len(gpus) > 1 and "nonccl" not in said:
        run_two_ranks(Site(tmp_path / "ranks"))


@pytest.mark.parametrize(
    ("env", "words"),
    [
        (
            {"STAND_IN_DRIVER": 12040},
            "too old: it supports CUDA 12.4, and the backend needs CUDA 13",
        ),
        ({"STAND_IN_CARDS": 0, "CUDA_VISIBLE_DEVICES": ""}, "no card with CUDA_VISIBLE_DEVICES=''"),
        ({"STAND_IN_CARDS": -1}, "does not start (not started)"),
        ({"STAND_IN_ARCHITECTURE": 90}, "built for [80,100]. Build it with --cuda-archs=90."),
    ],
)
def test_what_is_wrong_with_the_machine_is_named(site, env, words):
    assert words in absence(site, **env)


def test_all_that_is_missing_is_named(tmp_path, built):
    if any(map(stand_in.system_has, ["libcuda.so.1", "libcudnn.so.9"])):
        pytest.skip("this machine has NVIDIA's own libraries")
    site = stand_in.install(built, Site(tmp_path), ["cu13"])
    said = absence(site, LD_LIBRARY_PATH="")
    assert "the NVIDIA driver is missing (libcuda.so.1: cannot open" in said
    assert "; cuDNN is missing (libcudnn.so.9 was not found)" in said
    assert "Run `pip install 'nvidia-cudnn-cu13==9.*'`." in said
    assert "cuBLAS" not in said


def test_a_broken_library_is_named(site):
    library = site.folder.parent / "nvidia" / "cu13" / "lib" / "libcublas.so.13"
    library.unlink()
    library.write_text("cut short")
    assert "cuBLAS cannot be loaded (" in absence(site)


def test_libraries_are_found_in_another_folder_of_packages(tmp_path, built):
    site = stand_in.install(built, Site(tmp_path), [])
    site.paths.append(tmp_path / "elsewhere")
    stand_in.add_libraries(built, tmp_path / "elsewhere")
    code = "print((tf.ones([2, 2]) @ tf.ones([2, 2])).device)"
    assert site.run(code, STAND_IN_ARCHITECTURE=120).stdout.endswith("GPU:0\n")


def test_a_forked_child_is_told_to_spawn(site):
    site.run("""
import os
if os.fork() == 0:
    try:
        tf.constant(1.0)
    except tf.errors.FailedPreconditionError as error:
        tf.config.set_visible_devices([], "GPU")
        os._exit(0 if "'spawn'" in error.message and tf.constant(1.0) + 1 == 2 else 1)
    os._exit(2)
assert os.wait()[1] == 0
""")
