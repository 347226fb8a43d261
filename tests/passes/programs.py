"""Compiling a graph, and seeing what has become of it."""

import contextlib

import numpy as np

import tfcore as tf
from tests.arrays import assert_same
from tfcore import _core

v1 = tf.compat.v1


def compiled_ops(session, feeds, fetches):
    ids = [[tensor._id for tensor in tensors] for tensors in (feeds, fetches)]
    return session._core.make_callable(*ids, []).compiled_ops()


def traced_ops(function, *arguments):
    return function.get_concrete_function(*arguments)._definition.callable.compiled_ops()


@contextlib.contextmanager
def optimization(enabled):
    _core.set_optimization_enabled(enabled)
    try:
        yield
    finally:
        _core.set_optimization_enabled(True)


def run_graph(build, *batches, optimized=True, config=None):
    """Return the results for each batch of inputs, and the ops. The graph knows no shapes."""
    with optimization(optimized), tf.Graph().as_default(), v1.Session(config=config) as session:
        feeds = [v1.placeholder(tf.as_dtype(value.dtype)) for value in batches[0]]
        fetches = build(*feeds)
        results = [session.run(fetches, dict(zip(feeds, batch, strict=True))) for batch in batches]
        return results, compiled_ops(session, feeds, fetches)


def check_unchanged(build, *batches, tolerance=0.0):
    """Return the optimised program's ops, having checked it against the program as written."""
    expected, _ = run_graph(build, *batches, optimized=False)
    actual, program = run_graph(build, *batches)
    for ours, theirs in zip(actual, expected, strict=True):
        for optimised, plain in zip(ours, theirs, strict=True):
            assert_same(optimised, plain, tolerance, tolerance)
    return program


def normal(rng, *shape):
    return rng.standard_normal(shape, dtype=np.float32)
