import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tfcore import errors, raw_ops

BOXES = np.random.default_rng(0).uniform(-0.1, 1.1, (40, 4)).astype(np.float32)
SCORES = np.random.default_rng(1).random(40).astype(np.float32).round(1)


def intersections_over_unions(boxes):
    low, high = np.sort(boxes.reshape(-1, 2, 2), 1).swapaxes(0, 1)
    shared = (np.minimum(high, high[:, None]) - np.maximum(low, low[:, None])).clip(0).prod(-1)
    return shared / (np.add.outer(shared.diagonal(), shared.diagonal()) - shared)


OVERLAPS = intersections_over_unions(BOXES)


def suppress(scores, limit, floor=-np.inf, sigma=0):
    """Pairs of index and score, at an overlap threshold of 0.25."""
    scores, selected = scores.astype(np.float64), []
    while len(selected) < limit and scores.max() > floor:
        best = scores.argmax()
        selected.append((best, scores[best]))
        if sigma:
            scores *= np.exp(-(OVERLAPS[best] ** 2) / (2 * sigma))
        else:
            scores[OVERLAPS[best] > 0.25] = -np.inf
        scores[best] = -np.inf
    return selected


@pytest.mark.parametrize("limit", [0, 5, 50])
def test_every_version(limit):
    arguments = {"boxes": BOXES, "scores": SCORES, "max_output_size": limit, "iou_threshold": 0.25}
    expected = [index for index, _ in suppress(SCORES, limit)]
    assert raw_ops.NonMaxSuppression(**arguments).numpy().tolist() == expected
    assert raw_ops.NonMaxSuppressionV2(**arguments).numpy().tolist() == expected

    expected = [index for index, _ in suppress(SCORES, limit, 0.5)]
    arguments["score_threshold"] = 0.5
    assert raw_ops.NonMaxSuppressionV3(**arguments).numpy().tolist() == expected
    indices, count = raw_ops.NonMaxSuppressionV4(**arguments, pad_to_max_output_size=True)
    assert indices.numpy().tolist() == expected + [0] * (limit - len(expected))
    assert count.numpy() == len(expected)
    indices = raw_ops.NonMaxSuppressionWithOverlaps(
        overlaps=OVERLAPS,
        scores=SCORES,
        max_output_size=limit,
        overlap_threshold=0.25,
        score_threshold=0.5,
    )
    assert indices.numpy().tolist() == expected


@pytest.mark.parametrize("sigma", [0.0, 0.1])
def test_soft_suppression(sigma):
    indices, scores, _ = raw_ops.NonMaxSuppressionV5(
        boxes=BOXES,
        scores=SCORES,
        max_output_size=30,
        iou_threshold=0.25,
        score_threshold=0.25,
        soft_nms_sigma=sigma,
    )
    assert_allclose(np.stack([indices, scores], 1), suppress(SCORES, 30, 0.25, sigma), rtol=1e-5)


@pytest.mark.parametrize(("total", "variants"), [(7, 1), (20, 3)])
def test_combined(total, variants):
    scores = np.random.default_rng(2).random((2, 40, 3)).astype(np.float32)
    results = raw_ops.CombinedNonMaxSuppression(
        boxes=np.broadcast_to(BOXES[:, None], (2, 40, variants, 4)),
        scores=scores,
        max_output_size_per_class=4,
        max_total_size=total,
        iou_threshold=0.25,
        score_threshold=0.5,
    )
    for image, boxes, best, labels, count in zip(scores, *map(np.asarray, results), strict=True):
        found = [(s, c, i) for c in range(3) for i, s in suppress(image[:, c], 4, 0.5)]
        expected_scores, classes, indices = zip(*sorted(found)[::-1][:total], strict=True)
        assert_array_equal(best, np.pad(expected_scores, (0, total - count)))
        assert_array_equal(labels[:count], classes)
        assert_array_equal(boxes[:count], BOXES[list(indices)].clip(0, 1))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"iou_threshold": 1.5}, "between 0 and 1"),
        ({"max_output_size": -1}, "at least 0"),
        ({"scores": SCORES[1:]}, "numbers of boxes and scores"),
        ({"boxes": BOXES[:, :3]}, "coordinates in a box"),
    ],
)
def test_bad_arguments_are_refused(change, message):
    arguments = {"boxes": BOXES, "scores": SCORES, "max_output_size": 3, "iou_threshold": 0.5}
    with pytest.raises(errors.InvalidArgumentError, match=message):
        raw_ops.NonMaxSuppressionV2(**arguments | change)
