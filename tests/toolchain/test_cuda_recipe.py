"""How the `cuda` profile chooses its toolkit, architectures and requirements."""

import pytest

from tfcore_build import cuda_toolkit, profiles
from tfcore_build.cli import main
from tfcore_build.cuda import parse_architectures
from tfcore_build.project import BuildError, tomllib
from tfcore_build.recipe import Recipe


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    """One whose only toolkit is what a test puts in the folder `cuda`."""
    for name in ("TFCORE_CONFIG", "TFCORE_CUDA_ARCHS", "TFCORE_CUDA_TOOLKIT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TFCORE_BUILD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(profiles, "host_platform", lambda: "linux")
    monkeypatch.setattr(cuda_toolkit, "_usual_places", lambda: [tmp_path / "cuda"])


def install_toolkit(root, version=13010):
    files = {
        "bin/nvcc": "#!/bin/sh\necho compute_80 compute_90",
        "include/cuda_runtime_api.h": f"#define CUDART_VERSION  {version}\n",
        "include/cublas_v2.h": "",
        "lib64/libcudart_static.a": "",
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
        (root / name).chmod(0o755)
    return root


def test_the_cpu_wheel_stays_as_it_is():
    assert Recipe.make(["cuda"]).settings() == Recipe.make().settings()


def test_an_installed_toolkit_is_used_as_far_as_it_goes(tmp_path):
    root = install_toolkit(tmp_path / "cuda")
    cuda = Recipe.make(["cuda", "manylinux"]).cuda
    assert cuda.toolkit.nvcc == root / "bin" / "nvcc"
    assert cuda.fetched_libraries == [cuda_toolkit.CUDNN, cuda_toolkit.NCCL]
    assert cuda.settings()["wheel.tags"].startswith("py3-none-manylinux_2_28_")
    assert not Recipe.make(["cuda"], cuda_toolkit="pypi").cuda.toolkit.is_installed


def test_another_version_is_passed_over_unless_it_is_named(tmp_path):
    root = install_toolkit(tmp_path / "cuda", 12040)
    assert not Recipe.make(["cuda"]).cuda.toolkit.is_installed
    with pytest.raises(BuildError, match="no CUDA 13 toolkit: its version is 12"):
        Recipe.make(["cuda"], cuda_toolkit=str(root))


@pytest.mark.parametrize("configs", [["cuda"], ["cuda", "nonccl"]])
def test_nonccl_drops_the_headers_and_the_requirement(configs):
    cuda = Recipe.make(configs).cuda
    requirements = tomllib.loads(cuda.project_file())["project"]["dependencies"]
    includes = cuda.settings()["cmake.define.TFCORE_CUDA_INCLUDES"]
    for text in (" ".join(requirements), includes):
        assert "nvidia-cudnn" in text
        assert ("nvidia-nccl" in text) == ("nonccl" not in configs)


def test_architectures(tmp_path, monkeypatch):
    assert parse_architectures("sm_120, 8.6;90,compute_90,10.0") == [86, 90, 100, 120]
    install_toolkit(tmp_path / "cuda")
    monkeypatch.setenv("TFCORE_CUDA_ARCHS", "90,6.1")
    with pytest.raises(BuildError, match=r"cannot compile for architecture 61\. It knows 80, 90"):
        Recipe.make(["cuda"]).cuda.prepare(None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--config=cuda", "--cuda-archs=hopper"], "`hopper` is no CUDA architecture"),
        (["--config=cuda", "--cuda-toolkit=nowhere"], "it has no bin/nvcc"),
        (["--cuda-archs=80"], "need --config=cuda"),
    ],
)
def test_fails_before_anything_is_fetched(arguments, message, capsys, tmp_path):
    assert main(arguments) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "cache").exists()
