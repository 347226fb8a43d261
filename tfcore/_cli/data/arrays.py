"""Makes an array fit a model's input, or says why it cannot."""

from __future__ import annotations

import math

import numpy as np

from tfcore import _dtypes
from tfcore._cli.common import Array, Port, UserError, count_of, format_dims
from tfcore._dtypes import DType
from tfcore._shape import are_compatible


def dtype_of(port: Port) -> DType:
    if port.dtype is None or not port.dtype.is_numpy_compatible:
        raise UserError(f"input '{port.name}' is {port}, which no file can hold.")
    return port.dtype


def row_width(port: Port) -> int | None:
    """How many values one row of the input has, if that is fixed."""
    if port.dims is None or None in port.dims[1:]:
        return None
    return math.prod(dim or 0 for dim in port.dims[1:])


def fit_array(array: Array, port: Port, source: str) -> Array:
    """Converts the dtype if that loses nothing but a float's precision, and checks the shape."""
    array = _convert(array, port, source)
    if not are_compatible(port.dims, array.shape):
        lacks_batch = are_compatible(port.dims, (1, *array.shape))
        raise UserError(
            f"{source} has shape {format_dims(array.shape)}, but input '{port.name}' is {port}."
            + (" Add a first axis of length 1 for the batch." if lacks_batch else "")
        )
    return array


def _convert(array: Array, port: Port, source: str) -> Array:
    wanted = dtype_of(port)
    if array.dtype.kind == "V" and array.dtype.names is None and array.itemsize == wanted.size:
        array = array.view(_dtypes.storage_dtype(wanted))  # as NumPy saves bfloat16 and its kin
    given = _dtypes.of_numpy(array.dtype)
    if given is wanted:
        return array
    kind = given.name if given else str(array.dtype)
    mismatch = f"{source} holds {kind} values, but input '{port.name}' is {port}"
    is_number = given is not None and (given.is_numeric or given.is_bool)
    loses_imaginary_part = array.dtype.kind == "c" and not wanted.is_complex
    if not is_number or wanted is _dtypes.string or loses_imaginary_part:
        raise UserError(mismatch + ".")
    with np.errstate(all="ignore"):
        converted = array.astype(_dtypes.storage_dtype(wanted))
        is_inexact = wanted.is_floating or wanted.is_complex
        lost = np.isfinite(array) & ~np.isfinite(converted) if is_inexact else converted != array
    if lost.any():
        raise UserError(f"{mismatch}, which cannot hold {array[lost].flat[0]}.")
    return converted


def fit_table(table: Array, port: Port, source: str) -> Array:
    """Shapes a table. A row is one example, flattened; or else the table is a single example."""
    rows, columns = table.shape
    dims = port.dims
    if dims is None:
        return fit_array(table, port, source)
    as_rows = _complete((rows, *dims[1:]), table.size) if dims else None
    readings = [as_rows, _as_one_example(rows, columns, dims)]
    shapes = {shape for shape in readings if shape is not None and are_compatible(dims, shape)}
    size = f"{count_of(rows, 'row')} of {count_of(columns, 'value')}"
    if not shapes:
        raise UserError(f"{source} has {size}, but input '{port.name}' is {port}.")
    if len(shapes) > 1:
        raise UserError(
            f"{source} has {size}, which for input '{port.name}' may mean shape "
            f"{' or '.join(map(format_dims, sorted(shapes)))}. Use .npy or .json instead."
        )
    return fit_array(table.reshape(shapes.pop()), port, source)


def _complete(dims: tuple[int | None, ...], size: int) -> tuple[int, ...] | None:
    """The shape with this many elements, if at most one dimension is unknown."""
    known = math.prod(dim for dim in dims if dim is not None)
    if dims.count(None) > 1 or not known or size % known:
        return None
    shape = tuple(size // known if dim is None else dim for dim in dims)
    return shape if math.prod(shape) == size else None


def _as_one_example(
    rows: int, columns: int, dims: tuple[int | None, ...]
) -> tuple[int, ...] | None:
    if len(dims) < 2:
        return _complete(dims, columns) if rows == 1 else None
    shape = (1, rows, columns) + (1,) * (len(dims) - 3)
    return shape if len(dims) > 2 and rows > 1 else None
