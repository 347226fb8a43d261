"""Each runtime differentiates the other's SavedModel, custom gradients included."""

import pytest
import tensorflow
from numpy.testing import assert_allclose

import tfcore
from tests.autodiff import custom_model


@pytest.mark.parametrize(("writer", "reader"), [(tensorflow, tfcore), (tfcore, tensorflow)])
def test_gradients_of_a_loaded_model(writer, reader, tmp_path):
    expected = custom_model.gradients(tensorflow, custom_model.build(tensorflow))
    writer.saved_model.save(custom_model.build(writer), str(tmp_path))
    loaded = reader.saved_model.load(str(tmp_path))
    # TensorFlow manages only the plainest way through a loaded loop, be it one of its own.
    differentiate = custom_model.all_gradients if reader is tfcore else custom_model.gradients
    assert_allclose(differentiate(reader, loaded) - expected.numpy(), 0, atol=1e-5)
