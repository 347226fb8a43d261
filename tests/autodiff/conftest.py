import pytest

import tfcore as tf


@pytest.fixture(params=["eagerly", "in a function"])
def run(request):
    """Runs a function without arguments."""
    return lambda f: f() if request.param == "eagerly" else tf.function(f)()
