import pytest

from tfcore import _core


@pytest.fixture(params=[True, False], ids=["optimised", "as_written"])
def optimization(request):
    previous = _core.is_optimization_enabled()
    _core.set_optimization_enabled(request.param)
    yield
    _core.set_optimization_enabled(previous)
