"""Comparing arrays."""

import numpy as np


def assert_same(actual, expected, rtol, atol=0.0, err_msg=""):
    """`assert_allclose(strict=True)`, which NumPy 1.26 lacks: shapes and dtypes must be equal."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), err_msg
    np.testing.assert_allclose(actual, expected, rtol, atol, err_msg=err_msg)
