"""What is past the limits in docs/limits.md is refused, with little memory and time."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.formats import over_limits
from tests.processes import UNDER_SANITIZER

ERRORS = {
    "deep_calls": "InvalidArgumentError: .*nest more than 200 deep",
    "calls_that_double": "InvalidArgumentError: .*more than 5000000 nodes",
    "recursive_dataset": "InvalidArgumentError: .*calls itself",
    "long_dataset": "InvalidArgumentError: .*datasets nest more than 4096",
    "nested_optionals": "InvalidArgumentError: .*optionals nest more than 200",
    "many_outputs": "ValueError: .*more than 30000000 inputs and outputs",
    "huge_constant": "InvalidArgumentError: .*4 GiB",
    "overflowing_shape": "InvalidArgumentError: .*overflow",
    "high_rank": "InvalidArgumentError: .*254",
    "huge_file": "DataLossError: graph.pb .*larger than 2 GiB",
    "huge_text_file": "DataLossError: graph.pbtxt .*larger than 2 GiB",
    "deep_text": "DataLossError: graph.pbtxt .*nest more than 100",
    "huge_record": "DataLossError: records.*limit is 4 GiB",
    "memory_of_an_op": "ResourceExhaustedError: ",
    "memory_of_a_function": "ResourceExhaustedError: ",
    "memory_of_a_list": "ResourceExhaustedError: ",
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("the cap on memory needs Linux")
    options = os.environ.get("ASAN_OPTIONS", "") + ":max_allocation_size_mb=512"
    child = subprocess.run(
        [sys.executable, over_limits.__file__],
        cwd=tmp_path_factory.mktemp("limits"),
        env={**os.environ, "ASAN_OPTIONS": options, "TFCORE_NUM_THREADS": "2"},
        capture_output=True,
        text=True,
    )
    assert child.returncode == 0, child.stderr[-4000:]
    return json.loads(child.stdout)


@pytest.mark.parametrize("name", [case.__name__ for case in over_limits.CASES])
def test_refused(name, outcomes):
    if name == "memory_of_a_list" and UNDER_SANITIZER:
        pytest.skip("a sanitizer's operator new aborts where the real one throws")
    assert re.match(ERRORS[name], outcomes.get(name, "accepted"), re.DOTALL)


def test_deep_and_wide_calls_within_the_limits_run():
    over_limits.run_calls(190, 1)
    over_limits.run_calls(10, 2)
