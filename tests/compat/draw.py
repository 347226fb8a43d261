"""Seeded random shapes, dtypes and arrays."""

import zlib

import ml_dtypes
import numpy as np

INTEGERS = ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
FLOATS = ("float16", "bfloat16", "float32", "float64")
COMPLEX = ("complex64", "complex128")
COMMON = (*FLOATS, *INTEGERS, *COMPLEX, "bool", "string")
QUANTIZED = ("qint8", "quint8", "qint16", "quint16", "qint32")
# Stored and moved, but not computed with.
STORAGE = (*QUANTIZED, "float8_e4m3fn", "float8_e5m2")

_WORDS = (b"", b"a", b"b", b"ab", b"Hello", b"two words", "é€".encode(), b"\x00\xff", b"long " * 9)


def numpy_dtype(dtype):
    """Takes TensorFlow's names too. Strings are objects, and a quantized type is a named field."""
    if not isinstance(dtype, str):
        return np.dtype(dtype)
    if dtype in QUANTIZED:
        return np.dtype([(dtype, dtype[1:])])
    return np.dtype(object if dtype == "string" else getattr(ml_dtypes, dtype, dtype))


def dtype_name(dtype):
    dtype = numpy_dtype(dtype)
    if dtype.names:
        return dtype.names[0]
    return "string" if dtype.kind in "OSU" else dtype.name


class Draw:
    """The `g` of a case. Whatever is not an array comes as a plain Python value."""

    def __init__(self, name, seed, round_, kernel_dtypes):
        self.op = next(iter(kernel_dtypes))
        self.round = round_
        self.rng = np.random.default_rng([zlib.crc32(name.encode()), seed, round_])
        #: How many rounds it takes for the first `dtype` call to give all that it can.
        self.period = 0
        self._kernel_dtypes = kernel_dtypes

    def dtype(self, attr="T", *, among=COMMON, without=(), storage=False, op=None):
        """One that TensorFlow's CPU kernel takes. A round's first call goes through all in turn."""
        wanted = {dtype_name(dtype) for dtype in (*among, *(STORAGE if storage else ()))}
        wanted -= {dtype_name(dtype) for dtype in without}
        names = [name for name in self._kernel_dtypes[op or self.op][attr] if name in wanted]
        if self.period:
            return numpy_dtype(self.choice(names))
        self.period = len(names)
        return numpy_dtype(names[self.round % len(names)])

    def int(self, low, high):
        """Both bounds are included."""
        return int(self.rng.integers(low, high, endpoint=True))

    def float(self, low=-3.0, high=3.0):
        return float(np.float32(self.rng.uniform(low, high)))

    def bool(self, chance=0.5):
        return bool(self.rng.random() < chance)

    def choice(self, items):
        return items[self.int(0, len(items) - 1)]

    def permutation(self, count):
        return self.rng.permutation(count).tolist()

    def axis(self, rank):
        """Negative half of the time."""
        return self.int(-rank, rank - 1)

    def dim(self, high=5, *, empty=True):
        return 0 if empty and self.bool(0.06) else self.int(1, high)

    def shape(self, min_rank=0, max_rank=4, *, high=5, empty=True):
        rank = self.int(min_rank, max(min_rank, max_rank))
        return [self.dim(high, empty=empty) for _ in range(rank)]

    def broadcastable(self, shape):
        """A shape that broadcasts to the given one."""
        dropped = self.int(0, len(shape)) if self.bool(0.3) else 0
        return [1 if self.bool(0.3) else dim for dim in shape[dropped:]]

    def array(self, shape, dtype="float32", low=None, high=None):
        """Uniform in [low, high]: by default [-3, 3] for floats and up to [-9, 9] for integers."""
        name = dtype_name(dtype)
        dtype = numpy_dtype(dtype)
        if name in QUANTIZED:
            return self.array(shape, dtype[0], low, high).view(dtype)
        if name == "string":
            words = np.array(_WORDS, object)[self.rng.integers(len(_WORDS), size=shape).ravel()]
            return words.reshape(shape)
        if name == "bool":
            return np.asarray(self.rng.random(shape) < 0.5)
        if name in INTEGERS:
            low = max(-9 if low is None else low, np.iinfo(dtype).min)
            high = min(9 if high is None else high, np.iinfo(dtype).max)
            return np.asarray(self.rng.integers(low, high, shape, dtype, endpoint=True))
        bounds = (-3 if low is None else low, 3 if high is None else high)
        values = self.rng.uniform(*bounds, shape)
        if name in COMPLEX:
            values = values + 1j * self.rng.uniform(*bounds, shape)
        return np.asarray(values).astype(dtype)

    def indices(self, shape, limit, dtype="int32"):
        """In [0, limit), or zeros if that is empty."""
        return self.array(shape, dtype, 0, max(limit - 1, 0))

    def with_specials(self, array, chance=0.2):
        """A copy of a float array with some zeros, infinities and NaNs; others stay as they are."""
        if dtype_name(array.dtype) not in FLOATS:
            return array
        specials = self.rng.choice([0.0, -0.0, np.inf, -np.inf, np.nan], array.shape)
        chosen = self.rng.random(array.shape) < chance
        return np.where(chosen, specials, array.astype(np.float64)).astype(array.dtype)
