"""Separable resampling is checked against a matrix of weights for each axis."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tfcore import errors, raw_ops

IMAGES = np.random.default_rng(0).integers(0, 256, (2, 6, 8, 5), np.uint8)
SIZES = [(6, 8), (12, 16), (3, 4), (1, 1), (9, 5)]
MODES = [{}, {"align_corners": True}, {"half_pixel_centers": True}]


def apply(weights_of, size, images=IMAGES):
    rows, columns = map(weights_of, images.shape[1:3], size)
    return np.einsum("ih,jw,bhwc->bijc", rows, columns, images.astype(np.float64))


def positions(old, new, align_corners=False, half_pixel_centers=False):
    if align_corners:
        return np.linspace(0, old - 1, new)
    shift = 0.5 * half_pixel_centers
    return (np.arange(new) + shift) * old / new - shift


def triangle(centers, old):
    return np.maximum(1 - abs(np.subtract.outer(centers, range(old))), 0)


def cubic(x, slope):
    near, far = np.polyval([slope + 2, -slope - 3, 0, 1], x), slope * np.polyval([1, -5, 8, -4], x)
    return np.select([x < 1, x < 2], [near, far])


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("mode", MODES)
def test_bilinear_and_nearest(size, mode):
    def linear(old, new):
        return triangle(positions(old, new, **mode).clip(0, old - 1), old)

    def nearest(old, new):
        return np.eye(old)[(positions(old, new, **mode) + 0.5 * bool(mode)).astype(int)]

    for images in (IMAGES, IMAGES.astype(np.float32)):
        result = raw_ops.ResizeBilinear(images=images, size=size, **mode).numpy()
        assert_allclose(result, apply(linear, size), atol=1e-3)
        result = raw_ops.ResizeNearestNeighbor(images=images, size=size, **mode).numpy()
        assert result.dtype == images.dtype
        assert_array_equal(result, apply(nearest, size))


@pytest.mark.parametrize("half_pixel", [False, True])
def test_bicubic(half_pixel):
    def weights(old, new):
        sources = np.arange(-2, old + 2)
        distances = abs(np.subtract.outer(positions(old, new, False, half_pixel), sources))
        if not half_pixel:
            return cubic(distances, -0.75) @ np.eye(old)[sources.clip(0, old - 1)]
        inside = cubic(distances[:, 2:-2], -0.5)
        return inside / inside.sum(1, keepdims=True)

    result = raw_ops.ResizeBicubic(images=IMAGES, size=[16, 4], half_pixel_centers=half_pixel)
    assert_allclose(result.numpy(), apply(weights, [16, 4]), atol=1e-3)


@pytest.mark.parametrize("size", SIZES)
def test_area(size):
    def weights(old, new):
        return np.eye(old).repeat(new, 0).reshape(new, old, old).mean(1)

    result = raw_ops.ResizeArea(images=IMAGES, size=size)
    assert_allclose(result.numpy(), apply(weights, size), atol=1e-3)


def test_area_of_a_single_pixel_with_aligned_corners():
    result = raw_ops.ResizeArea(images=np.full((1, 1, 1, 1), 7.0), size=[2, 2], align_corners=True)
    assert_array_equal(result.numpy().ravel(), [7] * 4)


FILTERS = {
    "lanczos3": lambda x: np.sinc(x) * np.sinc(x / 3) * (x < 3),
    "Gaussian": lambda x: np.exp(-2 * x**2) * (x < 1.5),
    "triangle": lambda x: np.maximum(1 - x, 0),
    "keyscubic": lambda x: cubic(x, -0.5),
}


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("scale", [0.4, 1.7])
@pytest.mark.parametrize("antialias", [False, True])
def test_scale_and_translate(name, scale, antialias):
    def weights(old, new):
        centers = (np.arange(new) + 0.5 - 0.77) / scale
        distances = abs(np.subtract.outer(centers, np.arange(old) + 0.5))
        raw = FILTERS[name](distances * (min(scale, 1) if antialias else 1))
        inside = ((centers >= 0) & (centers <= old))[:, None]
        return np.divide(raw, raw.sum(1, keepdims=True), np.zeros_like(raw), where=inside)

    result = raw_ops.ScaleAndTranslate(
        images=IMAGES,
        size=[7, 9],
        scale=[scale, scale],
        translation=[0.77, 0.77],
        kernel_type=name,
        antialias=antialias,
    )
    assert_allclose(result.numpy(), apply(weights, [7, 9]), atol=1e-3)


def test_bad_resizes_are_refused():
    with pytest.raises(errors.InvalidArgumentError, match="must be positive"):
        raw_ops.ResizeBilinear(images=IMAGES, size=[0, 2])
    with pytest.raises(errors.InvalidArgumentError, match="must be positive"):
        raw_ops.ResizeArea(images=IMAGES[:, :0], size=[2, 2])
    with pytest.raises(errors.InvalidArgumentError, match="exclude each other"):
        raw_ops.ResizeBicubic(images=IMAGES, size=[2, 2], **MODES[1], **MODES[2])
    with pytest.raises(errors.InvalidArgumentError, match="one of lanczos1"):
        raw_ops.ScaleAndTranslate(
            images=IMAGES, size=[2, 2], scale=[1, 1], translation=[0, 0], kernel_type="sharp"
        )


def test_crop_and_resize():
    boxes = np.float32([[0.9, 0.1, 0.2, 0.7], [0, 0, 1, 2]])
    arguments = {"image": IMAGES, "boxes": boxes, "crop_size": [4, 3], "extrapolation_value": -1.0}
    crops = raw_ops.CropAndResize(box_ind=[1, 0], **arguments).numpy()
    rows, columns = triangle(np.linspace(0.9, 0.2, 4) * 5, 6), triangle([0.7, 2.8, 4.9], 8)
    assert_allclose(crops[0], np.einsum("ih,jw,hwc->ijc", rows, columns, IMAGES[1]), atol=1e-3)
    crop = raw_ops.CropAndResize(box_ind=[1, 0], method="nearest", **arguments).numpy()[1]
    assert_array_equal(crop[:, :2], IMAGES[0, [0, 2, 3, 5], ::7])
    assert_array_equal(crop[:, 2], -1)
    with pytest.raises(errors.OutOfRangeError, match="box_ind holds 2"):
        raw_ops.CropAndResize(box_ind=[0, 2], **arguments)


@pytest.mark.parametrize("interpolation", ["NEAREST", "BILINEAR"])
@pytest.mark.parametrize(
    ("fill_mode", "padding"),
    [("CONSTANT", "constant"), ("NEAREST", "edge"), ("REFLECT", "symmetric"), ("WRAP", "wrap")],
)
def test_a_shift_pads_the_image(interpolation, fill_mode, padding):
    result = raw_ops.ImageProjectiveTransformV2(
        images=IMAGES,
        transforms=[[1, 0, -20, 0, 1, -20, 0, 0]],
        output_shape=[46, 48],
        interpolation=interpolation,
        fill_mode=fill_mode,
    )
    assert_array_equal(
        result.numpy(), np.pad(IMAGES, [(0, 0), (20, 20), (20, 20), (0, 0)], padding)
    )


def test_each_image_may_have_its_own_transform():
    images = IMAGES[:, :, :6].astype(np.float64)
    transforms = [[0, 1, 0, 1, 0, 0, 0, 0], [1, 0, 0.25, 0, 1, 0, 0, 0]]
    arguments = {"output_shape": [6, 6], "fill_value": 8.0, "interpolation": "BILINEAR"}
    result = raw_ops.ImageProjectiveTransformV3(images=images, transforms=transforms, **arguments)
    assert_array_equal(result.numpy()[0], images[0].swapaxes(0, 1))
    beside = np.pad(images[1, :, 1:], [(0, 0), (0, 1), (0, 0)], constant_values=8)
    assert_array_equal(result.numpy()[1], 0.75 * images[1] + 0.25 * beside)
    with pytest.raises(errors.InvalidArgumentError, match="8 columns"):
        raw_ops.ImageProjectiveTransformV3(images=images, transforms=2 * transforms, **arguments)
