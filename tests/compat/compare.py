"""Comparing results. Each function describes the first disagreement, or returns None."""

import numpy as np

# Relative and absolute alike.
TOLERANCES = {
    "float16": 5e-3,
    "bfloat16": 4e-2,
    "float32": 2e-5,
    "complex64": 2e-5,
    "float64": 1e-10,
    "complex128": 1e-10,
}


def describe(value):
    """A short form of an argument."""
    if isinstance(value, dict):
        return ", ".join(f"{name}={describe(item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(describe, value))}]"
    if isinstance(value, np.ndarray | np.generic):
        is_short = value.size <= (16 if value.dtype.kind in "iu" else 4)
        elements = f"({np.ravel(value).tolist()})" if is_short and value.size else ""
        return f"{value.dtype}{list(value.shape)}{elements}".replace(" ", "")
    return str(value) if isinstance(value, np.dtype) else repr(value)


def _compare_arrays(ours, theirs, dtype, tolerance):
    if ours.shape != theirs.shape:
        return f"shape {list(ours.shape)}, but TensorFlow gives {list(theirs.shape)}"
    if dtype in TOLERANCES or dtype.startswith("float"):
        wide = np.complex128 if "c" in (ours.dtype.kind, theirs.dtype.kind) else np.float64
        bound = TOLERANCES.get(dtype, 0) * tolerance
        with np.errstate(all="ignore"):
            same = np.isclose(ours.astype(wide), theirs.astype(wide), bound, bound, equal_nan=True)
    else:
        same = np.asarray(ours == theirs)
    if same.all():
        return None
    at = tuple(np.argwhere(~same)[0].tolist())
    return (
        f"{ours[at]} at {list(at)}, but TensorFlow gives {theirs[at]}"
        f" ({np.count_nonzero(~same)} of {same.size} differ)"
    )


def compare_values(ours, theirs, tolerance=1, view=None):
    """`view` maps a list of arrays to those that are compared instead, one for each."""
    if len(ours) != len(theirs):
        return f"{len(ours)} results, but TensorFlow gives {len(theirs)}"
    for index, (a, b) in enumerate(zip(ours, theirs, strict=True)):
        if (a.dtype, a.shape) != (b.dtype, b.shape):
            return (
                f"result {index} is {a.dtype}{list(a.shape)},"
                f" but TensorFlow gives {b.dtype}{list(b.shape)}"
            )
    arrays = [[value.array for value in values] for values in (ours, theirs)]
    if view and all(array is not None for array in arrays[0]):
        arrays = [[np.asarray(array) for array in view(side)] for side in arrays]
    for index, (a, b) in enumerate(zip(*arrays, strict=True)):
        dtype = ours[min(index, len(ours) - 1)].dtype
        if a is not None and (fault := _compare_arrays(a, b, dtype, tolerance)):
            return f"result {index} has {fault}"
    return None


def _fits(inferred, actual):
    if inferred is None:
        return True
    return len(inferred) == len(actual) and all(
        dim in (None, size) for dim, size in zip(inferred, actual, strict=True)
    )


def find_contradiction(inferred, values):
    for index, (shape, value) in enumerate(zip(inferred, values, strict=True)):
        if not _fits(shape, value.shape):
            return f"result {index} is inferred as {shape}, but has shape {value.shape}"
    return None


def find_ignorance(ours, theirs, values):
    """Where TensorFlow infers more than we do, and is right. Ours contradicts nothing."""
    for index, (a, b, value) in enumerate(zip(ours, theirs, values, strict=True)):
        if b is None or not _fits(b, value.shape):
            continue
        if a is None or any(x is None and y is not None for x, y in zip(a, b, strict=True)):
            return f"result {index} is inferred as {a}, but TensorFlow knows {b}"
    return None
