"""The eager C tests describe TensorFlow too: the same binaries pass with its library."""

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
    program = build(source, tmp_path, "-Wl,--enable-new-dtags")
    (tmp_path / "libtfcore.so").symlink_to(LIBRARY)
    folders = f"{tmp_path}:{LIBRARY.parent}"
    assert f"{tmp_path}/libtfcore.so" in call("ldd", program, LD_LIBRARY_PATH=folders)
    call(program, *names, LD_LIBRARY_PATH=folders)
