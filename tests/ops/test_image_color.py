import colorsys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tfcore import errors, raw_ops

RGB = np.random.default_rng(0).random((2, 4, 5, 3)).astype(np.float32)
RGB[0, 0] = [[0, 0, 0], [0.5, 0.5, 0.5], [1, 1, 0], [1, 0, 1], [0, 1, 1]]


def convert(function, pixels):
    return np.apply_along_axis(lambda pixel: function(*pixel), -1, pixels.astype(np.float64))


HSV = convert(colorsys.rgb_to_hsv, RGB)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_color_spaces(dtype):
    assert_allclose(raw_ops.RGBToHSV(images=RGB.astype(dtype)).numpy(), HSV, atol=1e-6)
    assert_allclose(raw_ops.HSVToRGB(images=HSV.astype(dtype)).numpy(), RGB, atol=1e-6)
    with pytest.raises(errors.InvalidArgumentError, match="number of channels"):
        raw_ops.RGBToHSV(images=RGB[..., :2])


def test_adjustments():
    hue, saturation, value = np.moveaxis(HSV, -1, 0)
    turned = convert(colorsys.hsv_to_rgb, np.stack([(hue - 0.3) % 1, saturation, value], -1))
    assert_allclose(raw_ops.AdjustHue(images=RGB, delta=-0.3).numpy(), turned, atol=1e-6)
    vivid = convert(colorsys.hsv_to_rgb, np.stack([hue, np.minimum(2 * saturation, 1), value], -1))
    assert_allclose(raw_ops.AdjustSaturation(images=RGB, scale=2.0).numpy(), vivid, atol=1e-6)
    stark = 3 * RGB - 2 * RGB.mean((1, 2), keepdims=True)
    assert_allclose(raw_ops.AdjustContrastv2(images=RGB, contrast_factor=3.0), stark, atol=1e-6)
