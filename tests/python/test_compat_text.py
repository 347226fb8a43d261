import pytest

import tfcore as tf


def test_text_and_bytes_convert_both_ways():
    for value in ("é", "é".encode()):
        assert (tf.compat.as_bytes(value), tf.compat.as_str(value)) == (b"\xc3\xa9", "é")
    with pytest.raises(TypeError, match="not 3"):
        tf.compat.as_text(3)
