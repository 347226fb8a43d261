import tfcore as tf


def run_and_list_ops(value, capfd):
    """The runtime names each node that it places, which is after plugins have had their turn."""
    tf.debugging.set_log_device_placement(True)
    try:
        result = tf.function(lambda x: x * x + 1)(tf.constant(value))
    finally:
        tf.debugging.set_log_device_placement(False)
    return result.numpy().tolist(), capfd.readouterr().err


def test_a_product_with_itself_becomes_a_square(capfd):
    result, ops = run_and_list_ops([2.0, -3.0], capfd)
    assert result == [5, 10]
    assert "(Square)" in ops
    assert "(Mul)" not in ops


def test_other_types_are_left_alone(capfd):
    result, ops = run_and_list_ops([2, -3], capfd)
    assert result == [5, 10]
    assert "(Mul)" in ops
