"""Holds every kernel of the first visible accelerator to the CPU's answers and refusals.

It runs on the example device and on the CUDA stand-in. Where there is a GPU: `pytest` this file.
The arguments come from the cases that hold the CPU kernels to TensorFlow's, in tests/compat.
"""

import os
from collections import defaultdict

import numpy as np
import pytest

import tfcore as tf
from tests.compat.compare import compare_values, describe
from tests.compat.declare import load_cases
from tests.compat.draw import Draw
from tests.compat.mutate import mutate
from tests.compat.observe import _leaves, _value_of, refusals, run_op
from tfcore import _core

ACCELERATORS = [d for d in tf.config.list_logical_devices() if d.device_type != "CPU"]
DEVICE, TYPE = ACCELERATORS[0] if ACCELERATORS else ("", "")
ROUNDS = int(os.environ.get("TFCORE_DEVICE_ROUNDS", "8"))
pytestmark = pytest.mark.skipif(not ACCELERATORS, reason="there is no accelerator")

# A device may give zeros or NaN for an index that is out of range, as TensorFlow's GPUs do.
UNCHECKED_INDICES = {"GatherV2", "SparseSoftmaxCrossEntropyWithLogits", "UnsortedSegmentSum"}
# The scenarios of these count on an error for one.
LEFT_OUT = {"ResourceGather", "ResourceScatterAdd", "ResourceScatterSub", "ResourceScatterUpdate"}


def dtypes_of(op):
    """For each type attribute, the names that the device's kernels take, or else the CPU's."""
    names = defaultdict(lambda: ["int32", "int64", "float32"])
    for device_type in ("CPU", TYPE):
        found = defaultdict(set)
        for device, constraints in _core.op_kernels(op):
            for attr, numbers in constraints.items() if device == device_type else ():
                found[attr].update(tf.as_dtype(number).name for number in numbers)
        names.update({attr: sorted(taken) for attr, taken in found.items()})
    return names


def is_served(op):
    return any(device == TYPE for device, _ in _core.op_kernels(op))


CASES = [case for case in load_cases() if ACCELERATORS and any(map(is_served, case.ops))]
SINGLE = [case for case in CASES if not case.is_scenario]
SCENARIOS = [case for case in CASES if case.is_scenario and case.name not in LEFT_OUT]


def is_modest(value):
    """As a size, the largest int32 asks for gigabytes that the machine may well grant."""
    is_integral = isinstance(value, np.ndarray) and value.dtype.kind in "iu"
    return not (is_integral and np.isin(value, [2**31 - 1, 2**32 - 1]).any())


def outcome(device, action):
    try:
        with tf.device(device):
            return action()
    except refusals(tf) as error:
        assert not isinstance(error, tf.errors.InternalError), error
        return error


def difference(action, case, lenient=False):
    theirs, ours = outcome("CPU", action), outcome(DEVICE, action)
    if isinstance(ours, Exception) and not isinstance(theirs, Exception):
        return f"the device refuses: {ours}"
    if isinstance(theirs, Exception):
        return None if isinstance(ours, Exception) or lenient else f"only the CPU refuses: {theirs}"
    fault = compare_values(ours, theirs, case.tolerance)
    return fault and fault.replace("TensorFlow", "the CPU")


@pytest.fixture
def ops_on_device(capfd):
    """A function that gives the ops that have run on the device."""

    def read():
        lines = capfd.readouterr().err.splitlines()
        return {line.split()[3] for line in lines if "Executing" in line and line.endswith(DEVICE)}

    tf.debugging.set_log_device_placement(True)
    yield read
    tf.debugging.set_log_device_placement(False)


@pytest.mark.parametrize("case", SINGLE, ids=lambda case: case.name)
def test_op(case, ops_on_device):
    op, faults, has_run = case.name, [], False
    dtypes = {op: dtypes_of(op)}
    for round_ in range(40 * ROUNDS):
        if round_ >= ROUNDS and has_run:
            break
        g = Draw(op, 0, round_, dtypes)
        given = case.function(g)
        for name, arguments in [(None, given), *filter(None, [mutate(g, given, case.fixed)])]:
            if name and not is_modest(arguments[name]):
                continue
            lenient = op in UNCHECKED_INDICES and name is not None
            fault = difference(lambda a=arguments: run_op(tf, op, a), case, lenient)
            faults += [f"{describe(arguments)}: {fault}"] if fault else []
        has_run = has_run or op in ops_on_device()
    ops_on_device()
    assert not faults, "\n".join(faults[:4])
    assert has_run, "no draw reached the device's kernel"


@pytest.mark.parametrize("case", SCENARIOS, ids=lambda case: case.name)
def test_scenario(case):
    dtypes = {op: dtypes_of(op) for op in case.ops}
    for round_ in range(max(case.rounds or 0, ROUNDS // 2)):

        def play(round_=round_):
            results = case.function(tf, Draw(case.name, 0, round_, dtypes))
            return [_value_of(leaf) for leaf in _leaves(results)]

        assert not difference(play, case), f"in round {round_}"
