"""The API's results, and the classes of its exceptions, against TensorFlow's."""

import inspect

import numpy as np
import pytest
import tensorflow

import api_names
import docstring_examples
import tfcore
from tests.python.api_cases import CASES, INPUTS, assert_same, evaluate


@pytest.mark.parametrize("case", [case for case in CASES if not case.startswith("!")])
def test_results_match(case):
    assert_same(evaluate(tfcore, case), evaluate(tensorflow, case))


@pytest.mark.parametrize("case", [case for case in CASES if case.startswith("!")])
def test_exceptions_match(case):
    names = []
    for package in (tfcore, tensorflow):
        with pytest.raises(Exception) as caught:
            evaluate(package, case)
        names.append(caught.type.__name__)
    assert names[0] == names[1]


def gradients(tf, case):
    """Of a weighted sum of the real results, for each input that it depends on."""
    inputs = {name: tf.constant(value) for name, value in INPUTS.items()}
    sources = [tensor for tensor in inputs.values() if tensor.dtype.is_floating]
    with tf.GradientTape() as tape:
        tape.watch(sources)
        total = tf.constant(0.0)
        for result in evaluate(tf, case, inputs):
            if result.dtype == tf.float32:
                weights = np.cos(np.arange(result.shape.num_elements())).reshape(result.shape)
                total += tf.reduce_sum(result * weights)
    return [
        tf.convert_to_tensor(g) for g in tape.gradient(total, sources, unconnected_gradients="zero")
    ]


@pytest.mark.parametrize("case", [case for case in CASES if case[0] not in "!="])
def test_gradients_match(case):
    try:
        expected = gradients(tensorflow, case)
    except (LookupError, tensorflow.errors.InvalidArgumentError) as error:
        pytest.skip(f"TensorFlow has none: {error}")
    assert_same(gradients(tfcore, case), expected)


def parameters(function):
    """Those that can be passed by position, with plain defaults, and without experimental ones."""
    return [
        (p.name, p.default if isinstance(p.default, bool | int | float | str) else None)
        for p in inspect.signature(function).parameters.values()
        if p.kind is p.POSITIONAL_OR_KEYWORD and not p.name.startswith("experimental_")
    ]


@pytest.mark.parametrize("namespace", api_names.NAMESPACES)
def test_functions_have_the_same_parameters(namespace):
    ours = dict(api_names.members(tfcore, namespace))
    functions = {
        name: value
        for name, value in api_names.members(tensorflow, namespace)
        if inspect.isfunction(value) and name in ours
    }
    assert functions or namespace.startswith("lookup")
    assert {name: parameters(ours[name]) for name in functions} == {
        name: parameters(value) for name, value in functions.items()
    }


def test_three_in_four_docstrings_print_the_same():
    verdicts = docstring_examples.compare()
    assert len(verdicts) > 300
    assert sum(not verdict.differences for verdict in verdicts) >= 0.75 * len(verdicts)
