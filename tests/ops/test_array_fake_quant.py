import numpy as np
import pytest
from numpy.testing import assert_allclose

import tfcore
from tfcore import raw_ops as ops

X = np.float32([-1, -0.1, 0, 0.3, 0.7, 2])
# From TensorFlow 2.21, for 3 bits over [-0.25, 1].
ROUNDED = np.float32([-0.17857143, -0.17857143, 0, 0.35714287, 0.71428573, 1.0714285])


@pytest.mark.parametrize("op", ["FakeQuantWithMinMaxArgs", "FakeQuantWithMinMaxVars"])
def test_levels_shift_to_include_zero(op):
    assert_allclose(getattr(ops, op)(inputs=X, min=-0.25, max=1.0, num_bits=3).numpy(), ROUNDED)


def test_each_channel_has_its_own_limits():
    result = ops.FakeQuantWithMinMaxVarsPerChannel(
        inputs=np.stack([X, 2 * X, X], 1), min=[-0.25, -0.5, 0], max=[1.0, 2, 0], num_bits=3
    )
    assert_allclose(result.numpy(), np.stack([ROUNDED, 2 * ROUNDED, 0 * X], 1))


@pytest.mark.parametrize(
    ("attrs", "message"), [({"num_bits": 1}, "num_bits"), ({"min": 7.0}, "less")]
)
def test_bad_attributes(attrs, message):
    with pytest.raises(tfcore.errors.InvalidArgumentError, match=message):
        ops.FakeQuantWithMinMaxArgs(inputs=X, **attrs)
