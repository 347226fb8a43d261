"""The API gives in a graph what it gives eagerly. tests/oracle compares that with TensorFlow."""

import pytest

import tfcore as tf
from tests.python.api_cases import CASES, INPUTS, assert_same, evaluate


@pytest.mark.parametrize("case", [case for case in CASES if case[0] not in "!="])
def test_with_the_first_dimensions_unknown(case):
    names = [name for name in INPUTS if name != "w"]
    specs = [tf.TensorSpec([None, *INPUTS[name].shape[1:]], INPUTS[name].dtype) for name in names]
    shapes = []

    def traced(*tensors):
        results = evaluate(
            tf, case, {"w": tf.constant(INPUTS["w"]), **dict(zip(names, tensors, strict=True))}
        )
        shapes.extend(result.shape for result in results)
        return results

    results = tf.function(traced, specs, autograph=False)(*(INPUTS[name] for name in names))
    assert_same(results, evaluate(tf, case))
    for shape, result in zip(shapes, results, strict=True):
        shape.assert_is_compatible_with(result.shape)


@pytest.mark.parametrize("case", [case for case in CASES if case[0] == "!"])
def test_bad_input_is_refused(case):
    with pytest.raises((ValueError, TypeError, tf.errors.InvalidArgumentError)):
        evaluate(tf, case)
