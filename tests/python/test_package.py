"""What `import tfcore` does, and what it leaves undone."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tfcore as tf
from tfcore import _core

ROOT = Path(__file__).parents[2]

REPORT_IMPORT = """
import json, os, sys
import numpy
threads = lambda: len(os.listdir("/proc/self/task")) if sys.platform == "linux" else 0
before = threads()
import tfcore
print(json.dumps({"threads": threads() - before, "modules": list(sys.modules)}))
"""


def test_import_is_silent_and_light():
    result = subprocess.run([sys.executable, "-c", REPORT_IMPORT], capture_output=True, check=True)
    report = json.loads(result.stdout)
    assert (result.stderr, report["threads"]) == (b"", 0)
    assert {"tfcore.optimizers", "tfcore.initializers"} <= set(report["modules"])
    heavy = {"google.protobuf", "ml_dtypes", "keras", "tfcore._api", "tfcore._tensor"}
    assert not heavy & set(report["modules"])


@pytest.mark.parametrize(
    "code",
    [
        "from tfcore import *; assert nn.relu(constant(1)) + 1 == 2",
        "from tfcore.raw_ops import Pack; assert Pack(values=[[Pack(values=[1])[0]]]) + 1 == 2",
        "from tfcore.initializers import Ones; assert Ones()([]) + 1 == 2",
    ],
)
def test_any_part_may_be_the_first_to_be_used(code):
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_source_package_finds_the_installed_extension():
    installed = str(Path(_core.__file__).parents[1])
    path = os.pathsep.join([installed, os.environ.get("PYTHONPATH", "")])
    code = "import tfcore; print(tfcore.__file__, int(tfcore.constant(2) + 3))"
    result = subprocess.run(
        [sys.executable, "-c", code],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert result.stdout == f"{ROOT / 'tfcore' / '__init__.py'} 5\n"


def test_the_version_is_the_projects():
    declared = re.search(r'^version = "(.*)"', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)
    assert tf.__version__ == declared[1]


@pytest.mark.parametrize("namespace", [tf, tf.nn, tf.compat.v1, tf.optimizers, tf.config.threading])
def test_a_missing_name_says_that_tfcore_lacks_it(namespace):
    with pytest.raises(
        AttributeError, match=r"part of TensorFlow's API, and tf\..*tpu is not in it"
    ):
        _ = namespace.tpu


def test_devices_and_threads():
    assert [device.device_type for device in tf.config.list_physical_devices()] == ["CPU"]
    assert tf.config.list_physical_devices("GPU") == []
    automatic = _core.num_threads()
    try:
        tf.config.threading.set_intra_op_parallelism_threads(automatic + 1)
        assert tf.config.threading.get_intra_op_parallelism_threads() == automatic + 1
        assert _core.num_threads() == automatic + 1
    finally:
        tf.config.threading.set_intra_op_parallelism_threads(0)
    assert _core.num_threads() == automatic
    with pytest.raises(ValueError, match="-1"):
        tf.config.threading.set_intra_op_parallelism_threads(-1)
