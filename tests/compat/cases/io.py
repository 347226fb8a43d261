"""Files and checkpoints. That each runtime reads the other's files is tested in tests/formats."""

import tempfile
from pathlib import Path

import numpy as np

from tests.compat import attempt, case, scenario
from tests.compat.draw import COMMON

_V1_DTYPES = (
    "float32",
    "float64",
    "int32",
    "int64",
    "uint8",
    "int8",
    "bool",
    "string",
    "complex64",
)


def _names(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*"))


def _random_slice(g, shape):
    extents = []
    for dim in shape:
        start = g.int(0, dim - 1)
        extents.append("-" if g.bool(0.3) else f"{start},{g.int(1, dim - start)}")
    return f"{' '.join(map(str, shape))} {':'.join(extents)}"


def _halves(g, dtype):
    """A tensor's shape, and its two row ranges as (spec, value)."""
    shape = [g.int(2, 200), *g.shape(0, 2, empty=False)]
    whole, cut = g.array(shape, dtype), g.int(1, shape[0] - 1)
    dims, rest = " ".join(map(str, shape)), ":-" * (len(shape) - 1)
    return shape, [
        (f"{dims} 0,{cut}{rest}", whole[:cut]),
        (f"{dims} {cut},{shape[0] - cut}{rest}", whole[cut:]),
    ]


@scenario("SaveV2", "RestoreV2", tolerance=0, rounds=len(COMMON))
def save_and_restore(tf, g):
    values = [tf.constant(g.array(g.shape(), COMMON[g.round % len(COMMON)])) for _ in range(2)]
    dtype = values[0].dtype
    with tempfile.TemporaryDirectory() as folder:
        prefix = f"{folder}/model"

        def save(names, specs):
            tf.raw_ops.SaveV2(
                prefix=prefix, tensor_names=names, shape_and_slices=specs, tensors=values
            )

        def restore(name, dtype=dtype, spec="", prefix=prefix):
            return tf.raw_ops.RestoreV2(
                prefix=prefix, tensor_names=[name], shape_and_slices=[spec], dtypes=[dtype]
            )

        save(["b", "a"], ["", ""])
        return [
            _names(folder),
            Path(f"{prefix}.data-00000-of-00001").read_bytes().hex(),
            restore("a"),
            restore("b"),
            attempt(tf, lambda: restore("c")),
            attempt(tf, lambda: restore("a", tf.qint8)),
            attempt(tf, lambda: restore("a", spec="nonsense")),
            attempt(tf, lambda: restore("a", prefix=f"{folder}/other")),
            attempt(tf, lambda: save(["a"], ["", ""])),
            attempt(tf, lambda: save(["a", "a"], ["", ""])),
        ]


@scenario("MergeV2Checkpoints", tolerance=0, rounds=8)
def merge_slices(tf, g):
    # TensorFlow cannot join slices of strings.
    shape, halves = _halves(g, g.choice(["float32", "int64", "bool"]))
    with tempfile.TemporaryDirectory() as folder:
        parts = [f"{folder}/parts/{i}" for i in range(2)]
        for part, (spec, value) in zip(parts, halves, strict=True):
            tf.raw_ops.SaveV2(
                prefix=part,
                tensor_names=["x"],
                shape_and_slices=[spec],
                tensors=[tf.constant(value)],
            )

        def merge(prefixes, **attrs):
            tf.raw_ops.MergeV2Checkpoints(
                checkpoint_prefixes=prefixes, destination_prefix=f"{folder}/all", **attrs
            )

        merge([*parts, f"{folder}/absent"], allow_missing_files=True, delete_old_dirs=g.bool())
        restored = tf.raw_ops.RestoreV2(
            prefix=f"{folder}/all",
            tensor_names=["x", "x"],
            shape_and_slices=["", _random_slice(g, shape)],
            dtypes=[tf.constant(halves[0][1]).dtype] * 2,
        )
        return [_names(folder), restored, attempt(tf, lambda: merge([f"{folder}/absent"]))]


@scenario("Save", "SaveSlices", "Restore", "RestoreSlice", tolerance=0, rounds=len(_V1_DTYPES))
def v1_checkpoint(tf, g):
    name = _V1_DTYPES[g.round % len(_V1_DTYPES)]
    value = tf.constant(g.array(g.shape(empty=False), name))
    shape, halves = _halves(g, name)
    with tempfile.TemporaryDirectory() as folder:
        tf.raw_ops.Save(filename=f"{folder}/whole", tensor_names=["x"], data=[value])
        for i, (spec, half) in enumerate(halves):
            tf.raw_ops.SaveSlices(
                filename=f"{folder}/part{i}",
                tensor_names=["x"],
                shapes_and_slices=[spec],
                data=[tf.constant(half)],
            )

        def restore(file, name="x"):
            return tf.raw_ops.Restore(
                file_pattern=f"{folder}/{file}", tensor_name=name, dt=value.dtype
            )

        return [
            restore("whole"),
            restore("part?"),
            tf.raw_ops.RestoreSlice(
                file_pattern=f"{folder}/part*",
                tensor_name="x",
                shape_and_slice=_random_slice(g, shape),
                dt=value.dtype,
            ),
            attempt(tf, lambda: restore("whole", "y")),
            attempt(tf, lambda: restore("part0")),
        ]


@case("ShardedFilename", "ShardedFilespec", tolerance=0)
def shard_names(g):
    args = {
        "basename": np.array(g.choice([b"", b"a/b"]), object),
        "num_shards": g.array([], "int32", 0, 200000),
    }
    return args | ({"shard": g.array([], "int32")} if g.op == "ShardedFilename" else {})


@scenario("WriteFile", "ReadFile", "MatchingFiles", tolerance=0)
def files(tf, g):
    with tempfile.TemporaryDirectory() as folder:
        names = ["a.txt", "b.txt", "c.bin", "sub/d.txt", "sub/deep/e.txt"]
        for name in names:
            tf.raw_ops.WriteFile(filename=f"{folder}/{name}", contents=g.array([], "string"))

        def matches(*patterns):
            found = tf.raw_ops.MatchingFiles(pattern=[f"{folder}/{p}" for p in patterns])
            return [path.decode().removeprefix(folder) for path in found.numpy()]

        return [
            [tf.raw_ops.ReadFile(filename=f"{folder}/{name}") for name in names],
            [matches(p) for p in ("*", "*.txt", "[bc].*", "*/?.txt", "a.txt", "none*", "none/*")],
            matches("c*", "?.txt", "a*"),
            attempt(tf, lambda: tf.raw_ops.ReadFile(filename=f"{folder}/none")),
            attempt(tf, lambda: tf.raw_ops.ReadFile(filename=folder)),
            attempt(tf, lambda: tf.raw_ops.ReadFile(filename=[f"{folder}/a.txt"])),
            attempt(tf, lambda: tf.raw_ops.WriteFile(filename=f"{folder}/a.txt", contents=["x"])),
        ]
