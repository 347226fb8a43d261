"""The harness must notice what it is there to notice. These tests need no TensorFlow."""

import os
import signal

import numpy as np
import pytest

from tests.compat import stricter
from tests.compat.compare import compare_values, find_contradiction, find_ignorance
from tests.compat.declare import load_cases
from tests.compat.draw import Draw
from tests.compat.mutate import mutate
from tests.compat.observe import Value, run_op
from tests.compat.workers import Worker
from tfcore import _core


def value(items, dtype="float32"):
    array = np.array(items, dtype)
    return [Value(dtype, array.shape, array)]


def test_every_op_has_a_case():
    covered = {op for case in load_cases() for op in case.ops}
    built_in = {op for op in _core.op_names() if _core.op_family(op) and not op.startswith("_")}
    assert built_in - covered == set()


def test_values_are_compared_with_their_dtypes_and_shapes():
    assert compare_values(value([1, np.nan]), value([1.000001, np.nan])) is None
    assert "at [1]" in compare_values(value([1, 2]), value([1, 2.001]))
    assert compare_values(value([1]), value([1.000001]), tolerance=0)
    assert compare_values(value([2**62], "int64"), value([2**62 + 1], "int64"))
    assert compare_values(value([1]), value([1], "float64"))
    assert compare_values(value([1]), value([[1]]))


def test_inferred_shapes_are_judged_by_the_real_ones():
    actual = value([[1, 2]])
    assert find_contradiction([(None, 2)], actual) is None
    assert find_contradiction([(None, 3)], actual)
    assert find_ignorance([(None, 2)], [(1, None)], actual)
    assert find_ignorance([None], [(5, None)], actual) is None


def test_a_difference_excuses_only_what_it_names():
    difference = stricter("", when=lambda args: args.axis < 0, mutated="axis")
    assert difference.excuses("stricter", {"axis": -1}, "axis")
    assert not difference.excuses("laxer", {"axis": -1}, "axis")
    assert not difference.excuses("stricter", {"axis": 1}, "axis")
    assert not difference.excuses("stricter", {"axis": -1}, None)


def test_a_mutation_changes_one_argument_that_is_not_fixed():
    g = Draw("test", 0, 0, {"Op": {}})
    arguments = {"x": np.zeros((2, 3)), "path": "out"}
    for _ in range(20):
        name, changed = mutate(g, arguments, fixed=["path"])
        assert (name, changed["path"]) == ("x", "out")
        assert changed["x"].shape != (2, 3)


def die(module):
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_worker_outlives_a_crash():
    worker = Worker("tfcore")
    try:
        assert worker.call(die).status == "crashed"
        assert worker.call(run_op, "InvertPermutation", {"x": np.int32([5])}).status == "refused"
        assert worker.call(run_op, "Rank", {"input": np.zeros(3)}).value[0].array == 1
    finally:
        worker.stop()
