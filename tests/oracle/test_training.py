import numpy as np
import pytest
import tensorflow

import tfcore
from tests.training.networks import NETWORKS, Trainer


@pytest.mark.parametrize("network", NETWORKS)
def test_loss_curves_match(network):
    ours, theirs = (Trainer(tf, network).losses(range(20)) for tf in (tfcore, tensorflow))
    np.testing.assert_allclose(ours, theirs, rtol=1e-4)
