"""DLPack capsules pass between the two runtimes, and NumPy sees their tensors alike."""

import numpy as np
import pytest
import tensorflow

import tfcore


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int64", "uint8", "complex128"])
@pytest.mark.parametrize(("giver", "taker"), [(tfcore, tensorflow), (tensorflow, tfcore)])
def test_capsules_cross(giver, taker, dtype):
    given = giver.cast(giver.constant([[1, 2, 3], [4, 5, 6]]), dtype)
    taken = taker.experimental.dlpack.from_dlpack(giver.experimental.dlpack.to_dlpack(given))
    assert taken.dtype.name == dtype
    assert taken.numpy().tolist() == [[1, 2, 3], [4, 5, 6]]


@pytest.mark.parametrize("tf", [tfcore, tensorflow])
def test_asarray_is_a_read_only_view_and_numpy_a_copy(tf):
    tensor = tf.constant([1.0, 2.0])
    assert not np.asarray(tensor).flags.writeable
    assert np.shares_memory(np.asarray(tensor), np.asarray(tensor))
    assert not np.shares_memory(np.asarray(tensor), tensor.numpy())
