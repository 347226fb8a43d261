import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tfcore
from tfcore import raw_ops as ops

X = np.arange(1, 61, dtype=np.float32).reshape(3, 4, 5)
PADDINGS = [[2, 1], [0, 3], [1, 0]]


def check(tensor, expected):
    assert_array_equal(tensor.numpy(), expected, strict=True)


def test_transposes():
    check(ops.Transpose(x=X, perm=[2, 0, 1]), X.transpose(2, 0, 1))
    z = tfcore.constant(X * (1 + 2j))
    check(ops.ConjugateTranspose(x=z, perm=[0, 1, 2]), X * (1 - 2j))
    check(ops.ConjugateTranspose(x=z, perm=[2, 1, 0]), X.T * (1 - 2j))
    check(ops.InvertPermutation(x=[2, 0, 3, 1]), np.int32([1, 3, 0, 2]))


@pytest.mark.parametrize("multiples", [[1, 1, 1], [2, 1, 3], [2, 0, 1]])
def test_tile(multiples):
    check(ops.Tile(input=X, multiples=multiples), np.tile(X, multiples))


def test_broadcast_to():
    shape = [2, 3, 4, 5]
    check(ops.BroadcastTo(input=X[:, :1], shape=shape), np.broadcast_to(X[:, :1], shape))


@pytest.mark.parametrize("x", [X, X[:, :0]], ids=["full", "empty"])
def test_constant_padding(x):
    check(ops.Pad(input=x, paddings=PADDINGS), np.pad(x, PADDINGS))
    expected = np.pad(x, PADDINGS, constant_values=7)
    check(ops.PadV2(input=x, paddings=PADDINGS, constant_values=7.0), expected)


@pytest.mark.parametrize("mode", ["REFLECT", "SYMMETRIC"])
def test_mirror_padding_and_its_gradient(mode):
    check(ops.MirrorPad(input=X, paddings=PADDINGS, mode=mode), np.pad(X, PADDINGS, mode.lower()))
    sources = np.pad(np.arange(X.size).reshape(X.shape), PADDINGS, mode.lower())
    dy = np.random.default_rng(0).normal(size=sources.shape)
    dx = ops.MirrorPadGrad(input=dy, paddings=PADDINGS, mode=mode)
    assert_allclose(dx.numpy(), np.bincount(sources.ravel(), dy.ravel()).reshape(X.shape))


def test_reversing_and_rolling():
    check(ops.Reverse(tensor=X, dims=[True, False, True]), X[::-1, :, ::-1])
    check(ops.ReverseV2(tensor=X, axis=[-2]), X[:, ::-1])
    check(ops.Roll(input=X, shift=[1, -7, 1], axis=[0, -1, 0]), np.roll(X, [2, -7], [0, 2]))
    expected = X.copy()
    expected[:, 1], expected[:2, 2] = X[::-1, 1], X[1::-1, 2]
    check(ops.ReverseSequence(input=X, seq_lengths=[0, 3, 2, 1], seq_dim=0, batch_dim=1), expected)


@pytest.mark.parametrize(("layout", "axes"), [("NHWC", (0, 1, 2, 3)), ("NCHW", (0, 3, 1, 2))])
def test_space_and_depth(layout, axes):
    space = np.arange(2 * 4 * 6 * 3).reshape(2, 4, 6, 3)
    depth = np.concatenate([space[:, i::2, j::2] for i in range(2) for j in range(2)], -1)
    space, depth = space.transpose(axes), depth.transpose(axes)
    check(ops.SpaceToDepth(input=space, block_size=2, data_format=layout), depth)
    check(ops.DepthToSpace(input=depth, block_size=2, data_format=layout), space)


@pytest.mark.parametrize("block", [(2, 2), (3, 1)])
def test_space_and_batch(block):
    space, margins = X[..., None], [[1, 1], [0, 1]]
    padded = np.pad(space, [[0, 0], *margins, [0, 0]])
    rows, columns = block
    batch = np.concatenate([padded[:, i::rows, j::columns] for i, j in np.ndindex(*block)])
    check(ops.SpaceToBatchND(input=space, block_shape=block, paddings=margins), batch)
    check(ops.BatchToSpaceND(input=batch, block_shape=block, crops=margins), space)
    if rows == columns:
        check(ops.SpaceToBatch(input=space, block_size=rows, paddings=margins), batch)
        check(ops.BatchToSpace(input=batch, block_size=rows, crops=margins), space)


@pytest.mark.parametrize(
    ("op", "arguments", "message"),
    [
        ("Transpose", {"x": X, "perm": [0, 1, 1]}, "twice"),
        ("InvertPermutation", {"x": [0, 2]}, "not a permutation"),
        ("Tile", {"input": X, "multiples": [1, 2]}, "one entry for each axis"),
        ("Pad", {"input": X, "paddings": [[0, 0], [-1, 0], [0, 0]]}, "negative"),
        ("MirrorPad", {"input": X[0, 0], "paddings": [[5, 0]], "mode": "REFLECT"}, "too large"),
        ("ReverseSequence", {"input": X, "seq_lengths": [1, 5, 1], "seq_dim": 1}, r"\[1\] = 5"),
        ("SpaceToDepth", {"input": X[None], "block_size": 2}, "multiple of 2"),
        ("BatchToSpaceND", {"input": X, "block_shape": [3], "crops": [[9, 4]]}, "cannot crop"),
        ("SpaceToBatchND", {"input": X, "block_shape": [0], "paddings": [[0, 0]]}, "zero"),
    ],
)
def test_bad_arguments(op, arguments, message):
    with pytest.raises(tfcore.errors.InvalidArgumentError, match=message):
        getattr(ops, op)(**arguments)
