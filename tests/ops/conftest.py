import pytest

import tfcore as tf
from tfcore._raw_op import raw_op


def _run_eagerly(op, fed, **arguments):
    return raw_op(op)(**arguments).numpy()


def _run_in_graph(op, fed, **arguments):
    value = arguments[fed]
    first = value[0] if isinstance(value, list) else value
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        placeholder = tf.compat.v1.placeholder(first.dtype)
        arguments[fed] = [placeholder, *value[1:]] if isinstance(value, list) else placeholder
        return session.run(raw_op(op)(name="op", **arguments), {placeholder: first})


@pytest.fixture(params=[_run_eagerly, _run_in_graph], ids=["eager", "constant_weights"])
def run_op(request):
    """`run_op(op, fed, **arguments)`, eagerly and then in a graph.

    There only the argument named `fed` (or its first item) is fed, so kernels may pack the rest.
    """
    return request.param
