"""A repeated eager call takes a shortcut, which must do all that the first call did."""

import itertools
import sys

import numpy as np
import pytest

import tfcore as tf
from tfcore import _apply

TENSORS = [tf.constant([3, 2], dtype) for dtype in ("float32", "float64", "int32", "int64", "half")]
LITERALS = [
    0,
    2,
    -7,
    2**31,
    2**24 + 1,
    0.1,
    1e39,
    float("nan"),
    True,
    [1, 2],
    (2, 1),
    [2],
    [],
    [0.5],
]
LISTS = [[TENSORS[0], TENSORS[0]], [tf.constant(1), tf.constant(2)], [tf.constant(1), 2], [[1, 2]]]


def outcome(function, *arguments):
    try:
        return repr(function(*arguments))
    except (TypeError, ValueError, tf.errors.OpError) as error:
        return type(error), str(error)


@pytest.mark.parametrize("op", ["Sub", "Reshape", "ConcatV2", "TopKV2", "ExpandDims"])
def test_shortcuts_agree_with_the_full_path(op):
    _apply.forget_kernels()
    for values in itertools.product(TENSORS + LITERALS + LISTS, repeat=2):
        expected = outcome(_apply._apply_in_full, op, values, {}, None, None)
        for _ in range(2):
            assert outcome(_apply.apply_op, op, *values) == expected, values
    assert _apply._shortcuts


def test_a_repeated_call_skips_the_full_path():
    x = tf.constant([1.0, 2.0])
    tf.raw_ops.LeakyRelu(features=x, alpha=0.5)
    called = []
    sys.setprofile(lambda frame, *_: called.append(frame.f_code.co_name))
    try:
        tf.raw_ops.LeakyRelu(features=x, alpha=0.5)
    finally:
        sys.setprofile(None)
    assert "apply_schema" in called
    assert "_apply_in_full" not in called


def test_attributes_tell_shortcuts_apart():
    x = np.arange(6.0).reshape(1, 2, 1, 3) - 3
    for _ in range(2):
        for alpha in 0.5, 0.25, 2:
            result = tf.raw_ops.LeakyRelu(features=tf.constant(x), alpha=alpha)
            np.testing.assert_array_equal(result, np.where(x > 0, x, alpha * x))
        for axes in [0], [2], [0, 2]:
            assert tf.squeeze(tf.constant(x), axes).shape == x.squeeze(tuple(axes)).shape
        for dtype in tf.int32, tf.float16:
            assert tf.raw_ops.Cast(x=tf.constant(x), DstT=dtype).dtype == dtype
    tf.raw_ops.Sum(input=tf.constant(x), axis=0, keep_dims=True)
    with pytest.raises(TypeError, match="must be of kind bool"):
        tf.raw_ops.Sum(input=tf.constant(x), axis=0, keep_dims=1)


def test_a_shortcut_is_recorded_on_a_tape_and_not_taken_in_a_graph():
    variable, x = tf.Variable(3.0), tf.constant(2.0)
    for _ in range(3):
        with tf.GradientTape() as tape:
            y = tf.raw_ops.Mul(x=tf.raw_ops.Mul(x=variable, y=x), y=5)
        assert tape.gradient(y, variable).numpy() == 10
    with tf.Graph().as_default():
        assert tf.raw_ops.Mul(x=x, y=5).op.type == "Mul"


def test_a_seeded_op_goes_on_until_the_seed_is_set_again():
    def draws():
        tf.random.set_seed(1)
        return [
            float(tf.raw_ops.RandomUniform(shape=[1], dtype=tf.float32, seed=1)[0]) for _ in "abc"
        ]

    try:
        first = draws()
        assert len(set(first)) == 3
        assert draws() == first
    finally:
        tf.random.set_seed(None)
