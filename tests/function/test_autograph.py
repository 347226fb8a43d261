import traceback

import numpy as np
import pytest

import tfcore as tf
from tests.function.programs import PROGRAMS

X = np.array([1.5, -2.0, 0.5, 3.0, -1.0], np.float32)


@pytest.mark.parametrize("length", [4, None])
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.__name__)
def test_one_trace_agrees_with_python(program, length):
    traced = tf.function(program, [tf.TensorSpec([], tf.int32), tf.TensorSpec([length])])
    for n in range(7):
        arguments = tf.constant(n), tf.constant(X[:length] * (-1) ** n)
        expected, actual = program(*arguments), traced(*arguments)
        tf.nest.map_structure(np.testing.assert_allclose, actual, expected)
    assert traced.experimental_get_tracing_count() == 1


def test_python_values_keep_pythons_meaning():
    log = []

    def generate():
        for i in range(9):
            log.append(i)
            yield i

    def plain(words):
        found = None
        for i in generate():
            if i == 2:
                break
        while words:
            word = words.pop()
            try:
                if not word:
                    continue
                found = found or word
            finally:
                log.append(word)
        match found:
            case str(text) if len(text) > 1:
                del found
                return text + "!"
        return "none"

    assert tf.function(lambda: plain(["ab", "", "cd"]))().numpy() == b"cd!"
    assert log == [0, 1, 2, "cd", "", "ab"]


def test_only_the_branch_taken_has_effects():
    hits = tf.Variable([0, 0])

    @tf.function
    def count(values):
        for value in values:
            if value > 0:
                hits.assign_add([1, 0])
            else:
                hits.assign_add([0, 1])

    count(X)
    assert hits.numpy().tolist() == [3, 2]


def one_branch(x):
    if x > 0:
        y = x
    return y


def item_in_one_branch(x):
    logs = {}
    if x > 0:
        logs["positive"] = x
    return logs


def two_dtypes(x):
    if x > 0:
        x = tf.cast(x, tf.int32)
    return x


def returns_sometimes(x):
    if x > 0:
        return x


def changes_shape(x):
    while tf.reduce_sum(x) < 9:
        x = tf.stack([x, x])
    return x


def appends(x):
    items = []
    for _ in tf.range(3):
        items.append(x * 2)
    return items[0]


def starts_as_none(x):
    best = None
    for _ in tf.range(3):
        best = x if best is None else best + 1
    return best


@pytest.mark.parametrize(
    ("function", "error", "text"),
    [
        (one_branch, ValueError, r"(?s)'y' must also be initialized in the else.*if x > 0"),
        (item_in_one_branch, ValueError, r"logs\['positive'\]' must also be initialized"),
        (two_dtypes, TypeError, "'x' has dtype int32 in the main branch, but dtype float32"),
        (returns_sometimes, ValueError, "return value is None in one branch"),
        (changes_shape, ValueError, r"'x' has shape \(\) before the loop, but shape \(2,\)"),
        (appends, TypeError, r"(?s)out of scope.*items.append\(x \* 2\)"),
        (starts_as_none, ValueError, "'best' is None before a loop"),
    ],
)
def test_what_a_graph_cannot_do_is_explained(function, error, text):
    with pytest.raises(error, match=text):
        tf.function(function)(tf.constant(1.0))


def test_a_value_that_only_the_loop_gives_needs_an_iteration():
    @tf.function
    def last(n):
        for i in tf.range(n):
            result = i
        return result

    assert last(tf.constant(3)) == 2
    with pytest.raises(tf.errors.InvalidArgumentError, match="run at least once"):
        last(tf.constant(0))


def test_errors_show_the_users_line():
    @tf.function
    def faulty(x, n):
        for _ in tf.range(2):
            if n > 0:
                tf.debugging.check_numerics(x / 0, "bad")
        assert n < 0, "n must be negative"
        return x if x.shape.rank == 0 else tf.matmul(x, x)

    with pytest.raises(ValueError, match=r"tf\.matmul\(x, x\)") as caught:
        faulty(tf.ones([2, 3]), tf.constant(1))
    lines = [frame.line for frame in traceback.extract_tb(caught.tb)]
    assert "return x if x.shape.rank == 0 else tf.matmul(x, x)" in lines
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"check_numerics\(x / 0"):
        faulty(tf.ones([]), tf.constant(1))
    with pytest.raises(tf.errors.InvalidArgumentError, match="n must be negative"):
        faulty(tf.ones([]), tf.constant(0))


def test_without_conversion_a_tensor_has_no_truth_value():
    def absolute(x):
        return x if x > 0 else -x

    namespace = {}
    exec("def sourceless(x): return x if x > 0 else -x", namespace)
    for function in (
        tf.function(absolute, autograph=False),
        tf.function(tf.autograph.experimental.do_not_convert(absolute)),
        tf.function(namespace["sourceless"]),
    ):
        with pytest.raises(tf.errors.OperatorNotAllowedInGraphError, match="source"):
            function(tf.constant(1))
    assert "if_expression" in tf.autograph.to_code(absolute)
