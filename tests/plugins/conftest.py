"""Plugins are built from source, dropped into a folder on sys.path, and used from a new process."""

import pytest

from tests.plugins.support import Site


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)
