"""gs:// against an emulator on 127.0.0.1, through gcsfs and through TensorFlow I/O's own plugin.

Google's clients look for credentials at a metadata address unless they are told otherwise. So they
run only in child processes whose whole environment is made here, and points at the emulator.
"""

import importlib.util
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

MODEL = Path(__file__).parents[1] / "fixtures/keras_cnn"
INHERITED = ("PATH", "LD_PRELOAD", "ASAN_OPTIONS", "TSAN_OPTIONS")

SERVER = """
import sys
from gcp_storage_emulator.server import create_server
with create_server("127.0.0.1", 0, in_memory=True, default_bucket="bucket") as server:
    print(server._api._httpd.server_port, flush=True)
    sys.stdin.read()
"""

# Python code may connect to the emulator alone. Native code has it as its proxy for all else.
PRELUDE = """
import os, sys
def guard(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        address = arguments[1] if event == "socket.connect" else arguments
        if tuple(address[:2]) != ("127.0.0.1", {port}):
            print("refused", event, address, file=sys.stderr, flush=True)
            os._exit(3)
sys.addaudithook(guard)

import numpy as np
import pytest
import tfcore as tf
gfile = tf.io.gfile

def check_model(source, target):
    for folder, _, names in os.walk(source + "/saved_model"):
        for name in names:
            place = target + folder.removeprefix(source + "/saved_model")
            gfile.copy(f"{{folder}}/{{name}}", f"{{place}}/{{name}}")
    inputs = dict(np.load(source + "/inputs.npz"))
    local, remote = (
        tf.saved_model.load(path).signatures["serving_default"]
        for path in (source + "/saved_model", target)
    )
    arguments = dict(zip(local.structured_input_signature[1], inputs.values()))
    answers = remote(**arguments)
    assert answers
    for name, value in local(**arguments).items():
        np.testing.assert_array_equal(answers[name], value)
"""


@pytest.fixture(scope="module")
def port():
    if importlib.util.find_spec("gcp_storage_emulator") is None:
        pytest.skip("the dependency group `cloud` is not installed")
    command = [sys.executable, "-c", SERVER]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, text=True, **pipes) as server:
        yield int(server.stdout.readline())


@pytest.fixture
def run(port, tmp_path):
    address = f"127.0.0.1:{port}"
    site = tmp_path / "site"
    environment = {
        **{
            key: os.environ[key]
            for key in ("PATH", "LD_PRELOAD", "ASAN_OPTIONS")
            if key in os.environ
        },
        "PYTHONPATH": os.pathsep.join([str(site), *filter(None, [os.environ.get("PYTHONPATH")])]),
        "HOME": str(tmp_path),
        **dict.fromkeys(["GCE_METADATA_HOST", "GCE_METADATA_IP", "GCE_METADATA_ROOT"], address),
        **dict.fromkeys(["http_proxy", "https_proxy"], f"http://{address}"),
        "no_proxy": "127.0.0.1",
        # gcsfs
        "STORAGE_EMULATOR_HOST": f"http://{address}",
        "FSSPEC_GS_TOKEN": "anon",
        "NO_GCE_CHECK": "true",
        "GCSFS_NO_TELEMETRY": "1",
        "GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT": "false",
        # The plugin
        "CLOUD_STORAGE_EMULATOR_ENDPOINT": f"http://{address}",
        "GOOGLE_RUNNING_ON_GCE_CHECK_OVERRIDE": "0",
    }

    def run_code(code):
        script = PRELUDE.format(port=port) + textwrap.dedent(code)
        result = subprocess.run(
            [sys.executable, "-X", "faulthandler", "-c", script],
            env=environment,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert result.returncode == 0, result.stderr

    return run_code


def test_gcsfs(run):
    run(f"""
        check_model({str(MODEL)!r}, "gs://bucket/gcsfs/model")
        from tfcore import _cli
        assert _cli.main(["inspect", "gs://bucket/gcsfs/model"]) == 0

        root = "gs://bucket/gcsfs/files"
        gfile.makedirs(root + "/empty")
        assert gfile.isdir(root + "/empty") and gfile.listdir(root + "/empty") == []
        with gfile.GFile(root + "/a b#?.txt", "w") as file:
            file.write("one")
            file.flush()
            assert not gfile.exists(root + "/a b#?.txt")
        with gfile.GFile(root + "/a b#?.txt", "a") as file:
            file.write(" two")
        with pytest.raises(KeyError), gfile.GFile(root + "/a b#?.txt", "w") as file:
            file.write("half")
            raise KeyError
        gfile.rename(root + "/a b#?.txt", root + "/b.txt")
        assert tf.io.read_file(root + "/b.txt").numpy() == b"one two"
        assert gfile.stat(root + "/b.txt").mtime_nsec > 0
        assert gfile.listdir(root) == ["b.txt", "empty"]
        assert gfile.glob(root + "/*.txt") == [root + "/b.txt"]

        data = np.random.default_rng(0).bytes(4_500_000)
        tf.io.write_file(root + "/big", data)
        file = gfile.GFile(root + "/big", "rb")
        file.seek(4_190_000)
        assert file.read(10_000) == data[4_190_000:4_200_000]

        for _ in range(2):
            tf.raw_ops.SaveV2(
                prefix=root + "/ckpt", tensor_names=["x"], shape_and_slices=[""], tensors=[[1, 2]]
            )
        assert tf.train.load_variable(root + "/ckpt", "x").tolist() == [1, 2]
        module = tf.Module()
        module.x = tf.Variable(3.0)
        tf.saved_model.save(module, root + "/saved")
        assert float(tf.saved_model.load(root + "/saved").x) == 3
        manager = tf.train.CheckpointManager(tf.train.Checkpoint(m=module), root + "/run", 1)
        manager.save()
        assert manager.save() == tf.train.latest_checkpoint(root + "/run") == root + "/run/ckpt-2"
        gfile.rmtree(root)
        assert not gfile.exists(root)
        with pytest.raises(tf.errors.NotFoundError, match="gs://nobucket.*no such bucket"):
            tf.io.write_file("gs://nobucket/x", "")
    """)


def test_the_stock_plugin(run, tmp_path):
    package = importlib.util.find_spec("tensorflow_io_gcs_filesystem")
    if package is None:
        pytest.skip("tensorflow-io-gcs-filesystem is not installed")
    folder = tmp_path / "site/tensorflow-plugins"
    folder.mkdir(parents=True)
    shutil.copy(next(Path(package.origin).parent.rglob("*.so")), folder)
    run(f"""
        assert "gs" in gfile.get_registered_schemes()
        root = "gs://bucket/plugin"
        with gfile.GFile(root + "/a.txt", "w") as file:
            file.write("one\\ntwo\\n")
        assert gfile.GFile(root + "/a.txt").readlines() == ["one\\n", "two\\n"]
        tf.io.write_file(root + "/b.bin", b"\\0\\1")
        assert tf.io.read_file(root + "/b.bin").numpy() == b"\\0\\1"
        assert gfile.stat(root + "/b.bin").length == 2
        assert gfile.glob(root + "/*.txt") == [root + "/a.txt"]
        gfile.remove(root + "/a.txt")
        assert gfile.listdir(root) == ["b.bin"]
        check_model({str(MODEL)!r}, root + "/model")
        for data in (b"x" * (1 << 19), b"shorter", b""):
            tf.io.write_file(root + "/b.bin", data)
            assert tf.io.read_file(root + "/b.bin").numpy() == data
            assert gfile.GFile(root + "/b.bin", "rb").read() == data
        with gfile.GFile(root + "/b.bin", "a") as file:
            file.write("line")
        gfile.rename(root + "/b.bin", root + "/c.bin")
        assert list(tf.data.TextLineDataset(root + "/c.bin").as_numpy_iterator()) == [b"line"]
        tf.io.write_file("gs://bucket/top", "1")
        tf.io.write_file(root + "/new/file", "2")
        assert gfile.glob("gs://bucket/t*") == ["gs://bucket/top"]
        for value in (1, 2):
            path = tf.train.Checkpoint(x=tf.Variable(value)).write(root + "/new/ckpt")
            assert tf.train.load_variable(path, "x/.ATTRIBUTES/VARIABLE_VALUE") == value
        assert "gcsfs" not in sys.modules
    """)
