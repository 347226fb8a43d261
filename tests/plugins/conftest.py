"""Plugins are built from source, dropped into a folder on sys.path, and used from a new process."""

import pytest

from tests.plugins.support import Site, compile_library, kernel_plugin


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.fixture(scope="session")
def write_plugin(tmp_path_factory):
    """Writes a sound plugin for an op with a short name. Only the first costs a compiler's run."""
    target = tmp_path_factory.mktemp("build") / "model.so"
    model = compile_library(kernel_plugin("Op______"), target).read_bytes()

    def write(path, op):
        path.parent.mkdir(parents=True, exist_ok=True)
        data = model.replace(b"started Op______", f"started {op:8}".encode())
        path.write_bytes(data.replace(b"Op______", op.encode().ljust(8, b"\0")))
        return path

    return write
