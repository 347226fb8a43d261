"""Each C file in this folder is a program of checks; see check.h."""

import pytest

from tests.capi.programs import HERE, build, call


@pytest.mark.parametrize("source", sorted(HERE.glob("*.c")), ids=lambda path: path.stem)
def test_program(source, tmp_path):
    call(build(source, tmp_path), cwd=tmp_path)
