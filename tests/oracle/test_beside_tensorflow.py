import pytest

from tests.processes import run_python

USE = """
import {0}
model = {0}.Module()
model.weights = {0}.Variable({0}.ones([200, 200]))
rows = {0}.data.Dataset.from_tensors(model.weights).prefetch(1)
print(float({0}.function(lambda x: x @ model.weights)(next(iter(rows)))[0, 0]))
{0}.train.Example().SerializeToString()
"""


@pytest.mark.parametrize("order", [("tfcore", "tensorflow"), ("tensorflow", "tfcore")])
def test_imports_in_either_order(order):
    quiet = "import os; os.dup2(os.open(os.devnull, os.O_WRONLY), 2)"  # TensorFlow logs there.
    assert run_python(quiet, *(USE.format(name) for name in order * 2)) == "200.0\n" * 4
