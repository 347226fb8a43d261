"""The eager C tests describe TensorFlow too: the same binaries pass with its library preloaded."""

import importlib.util
import re
from pathlib import Path

import pytest

from tests.capi.programs import HERE, build, call

LIBRARY = Path(importlib.util.find_spec("tensorflow").origin).parent / "libtensorflow_cc.so.2"


@pytest.mark.parametrize("source", sorted(HERE.glob("eager_*.c")), ids=lambda path: path.stem)
def test_tensorflow_passes(source, tmp_path):
    names = re.findall(r"^(?:EAGER_)?TEST\((?!own_)(\w+)\)", source.read_text("utf-8"), re.M)
    assert names
    call(build(source, tmp_path), *names, LD_PRELOAD=str(LIBRARY))
