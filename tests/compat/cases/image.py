import numpy as np

from tests.compat import case, other_values, stricter

# The kernels take these, but the schemas do not.
UNREACHABLE = ("uint32", "uint64")
FILTERS = (
    *("lanczos1", "lanczos3", "lanczos5", "gaussian"),
    *("box", "triangle", "keyscubic", "mitchellcubic"),
)


def images(g, dtype):
    return g.array([g.dim(3), g.int(1, 9), g.int(1, 9), g.choice([1, 3, 6])], dtype)


def size(g):
    return g.array([2], "int32", 1, 14)


@case("ResizeBilinear", "ResizeNearestNeighbor", "ResizeBicubic", "ResizeArea")
def resize(g):
    modes = ["align_corners"] if g.op == "ResizeArea" else ["align_corners", "half_pixel_centers"]
    arguments = {"images": images(g, g.dtype("T", without=UNREACHABLE)), "size": size(g)}
    return arguments | ({g.choice(modes): True} if g.bool(0.7) else {})


@case(
    "ResizeBilinearGrad",
    "ResizeNearestNeighborGrad",
    differences=[
        stricter(
            "The gradient must have the batch size and the channels of the original images.",
            when=lambda args: "batch size and channels" in args.error,
        )
    ],
)
def resize_grad(g):
    dtype = g.dtype("T", without=("int16", "int64", "uint16", *UNREACHABLE))
    original = images(g, dtype)
    shape = [original.shape[0], *size(g), original.shape[3]]
    mode = {g.choice(["align_corners", "half_pixel_centers"]): g.bool(0.7)}
    if g.op == "ResizeBilinearGrad":
        return {"grads": g.array(shape, "float32"), "original_image": original, **mode}
    # Whole numbers this small add up exactly in every dtype.
    grads = g.array(shape, "int32", 0, 1).astype(original.dtype)
    return {"grads": grads, "size": np.array(original.shape[1:3], np.int32), **mode}


@case("ScaleAndTranslate")
def scale_and_translate(g):
    return {
        "images": images(g, g.dtype("T", without=UNREACHABLE)),
        "size": size(g),
        "scale": g.array([2], low=0.2),
        "translation": g.array([2]),
        "kernel_type": FILTERS[g.round % len(FILTERS)],
        "antialias": g.bool(),
    }


@case("CropAndResize")
def crop_and_resize(g):
    image = images(g, g.dtype("T", without=(*UNREACHABLE, "bfloat16")))
    count = g.dim() if len(image) else 0
    return {
        "image": image,
        "boxes": g.array([count, 4], low=-0.2, high=1.2),
        "box_ind": g.indices([count], len(image)),
        "crop_size": size(g),
        "method": g.choice(["bilinear", "nearest"]),
        "extrapolation_value": g.float(),
    }


def wraps_repeatedly(a):
    """Whether an output pixel comes from about a whole image's length beyond an edge."""
    y, x = np.indices(a.output_shape).reshape(2, -1)
    points = np.pad(a.transforms, [(0, 0), (0, 1)], constant_values=1).reshape(-1, 3, 3) @ [
        x,
        y,
        0 * x + 1,
    ]
    last = np.reshape(a.images.shape[2:0:-1], (2, 1)) - 1
    return (
        a.fill_mode == "WRAP"
        and (abs(points[:, :2] / points[:, 2:] - last / 2) >= 1.5 * last).any()
    )


@case(
    "ImageProjectiveTransformV2",
    "ImageProjectiveTransformV3",
    differences=[
        stricter(
            "An unknown `interpolation` or `fill_mode` is an error.",
            mutated=("interpolation", "fill_mode"),
        ),
        other_values(
            "WRAP repeats the image without end. TensorFlow drifts after the first repeat.",
            when=wraps_repeatedly,
        ),
        other_values(
            "float64 images are interpolated in float64, where TensorFlow uses float32.",
            when=lambda a: a.images.dtype == np.float64 and a.interpolation == "BILINEAR",
        ),
    ],
)
def projective_transform(g):
    x = images(g, g.dtype("dtype"))
    spread = [0.3, 0.3, 1, 0.3, 0.3, 1, 0.005, 0.005]
    transforms = [1, 0, 0, 0, 1, 0, 0, 0] + g.array([g.choice([1, len(x)]), 8]) * spread
    arguments = {
        "images": x,
        "transforms": transforms.astype(np.float32),
        "output_shape": np.int32(x.shape[1:3]) + g.indices([2], 3),
        "interpolation": g.choice(["NEAREST", "BILINEAR"]),
        "fill_mode": g.choice(["CONSTANT", "NEAREST", "REFLECT", "WRAP"]),
    }
    return arguments | ({"fill_value": g.array([], low=0)} if g.op.endswith("V3") else {})


@case("RGBToHSV", "HSVToRGB")
def color_space(g):
    return {"images": g.array([*g.shape(0, 3), 3], g.dtype("T"), 0, 1)}


@case("AdjustHue", "AdjustSaturation", "AdjustContrastv2")
def adjust(g):
    name, low, high, channels = {
        "AdjustHue": ("delta", -1, 1, 3),
        "AdjustSaturation": ("scale", 0, 3, 3),
        "AdjustContrastv2": ("contrast_factor", -2, 2, g.dim()),
    }[g.op]
    x = g.array([*g.shape(2, 4), channels], g.dtype("T"), 0, 1)
    return {"images": x, name: g.array([], low=low, high=high)}


def boxes(g, shape, dtype="float32"):
    """On a grid, where float16 computes their overlaps well."""
    return (g.array([*shape, 4], "int32", -1, 5) / 4).astype(dtype)


@case(*(f"NonMaxSuppression{version}" for version in ("", "V2", "V3", "V4", "V5")))
def non_max_suppression(g):
    version = int(g.op[-1]) if g.op[-2] == "V" else 1
    dtype = g.dtype("T") if version > 1 else "float32"
    count = g.dim(30)
    threshold = g.choice([0.0, 0.21, 0.51, 1.0])
    arguments = {
        "boxes": boxes(g, [count], dtype),
        "scores": np.round(g.array([count], dtype), 1),
        "max_output_size": g.indices([], 20),
        "iou_threshold": np.array(threshold, dtype) if version > 1 else threshold,
    }
    if version > 2:
        arguments["score_threshold"] = g.array([], dtype, -3, 1)
    if version > 3:
        arguments["pad_to_max_output_size"] = g.bool()
    if version > 4:
        is_soft = g.bool() and dtype == np.float32
        arguments["soft_nms_sigma"] = np.array(0.5 * is_soft, dtype)
    return arguments


@case("NonMaxSuppressionWithOverlaps")
def with_overlaps(g):
    count = g.dim(20)
    return {
        "overlaps": g.array([count, count]),
        "scores": g.array([count]),
        "max_output_size": g.indices([], 20),
        "overlap_threshold": g.array([], low=0),
        "score_threshold": g.array([], high=1),
    }


@case(
    "CombinedNonMaxSuppression",
    differences=[
        other_values(
            "Scores may be below -1. TensorFlow then ranks its empty slots ahead of them.",
            when=lambda a: a.score_threshold < -1 and (a.scores < -1).any(),
        )
    ],
)
def combined(g):
    batch, count, classes = g.dim(3), g.dim(20), g.int(1, 4)
    return {
        "boxes": boxes(g, [batch, count, g.choice([1, classes])]),
        "scores": g.array([batch, count, classes]),
        "max_output_size_per_class": g.array([], "int32", 1, 6),
        "max_total_size": g.array([], "int32", 1, 15),
        "iou_threshold": g.array([], low=0, high=1),
        "score_threshold": g.array([], low=-1.2, high=1),
        "pad_per_class": g.bool(),
        "clip_boxes": g.bool(),
    }
