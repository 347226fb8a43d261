"""Where the names that TensorFlow 1 had at its top level are now."""

from collections.abc import Iterator
from types import ModuleType

import tfcore

_MOVED = {
    "matrix_band_part": "linalg.band_part",
    "matrix_determinant": "linalg.det",
    "matrix_inverse": "linalg.inv",
    "matrix_solve": "linalg.solve",
    "random_normal": "random.normal",
    "random_shuffle": "random.shuffle",
    "random_uniform": "random.uniform",
    "set_random_seed": "random.set_seed",
    "truncated_normal": "random.truncated_normal",
}


def candidates(name: str) -> Iterator[tuple[ModuleType, str]]:
    """The namespaces to look in, each with the name to look for."""
    if name in _MOVED:
        namespace, _, newer_name = _MOVED[name].partition(".")
        yield getattr(tfcore, namespace), newer_name
    yield tfcore, name
    yield tfcore.math, name
