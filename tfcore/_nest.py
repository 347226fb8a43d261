"""Nested lists, tuples, dicts and attrs objects. Everything else is an atom."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, MappingView, MutableMapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

Path = tuple[Any, ...]


@lru_cache(maxsize=1024)
def _kind_of(cls: type) -> str | None:
    if issubclass(cls, Mapping):
        return "mapping"
    if hasattr(cls, "__attrs_attrs__"):
        return "attrs"
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return "namedtuple"
    if issubclass(cls, Sequence | MappingView) and not issubclass(cls, str | bytes):
        return "sequence"
    if hasattr(cls, "__tf_flatten__") and hasattr(cls, "__tf_unflatten__"):
        return "custom"
    return "composite" if hasattr(cls, "_from_components") else None


def _kind(value: Any, expand_composites: bool = False) -> str | None:
    cls: type = type(value)
    kind = _kind_of(cls)
    return None if kind == "composite" and not expand_composites else kind


def _are_atoms(items: Sequence[Any]) -> bool:
    """Whether all are so even with composites expanded. It makes no Python call for each."""
    return not any(map(_kind_of, map(type, items)))


def is_nested(seq: Any) -> bool:
    """Whether the value is a structure. Strings, sets, arrays and tensors are atoms."""
    return _kind(seq) is not None


def _sorted_keys(mapping: Mapping[Any, Any]) -> list[Any]:
    try:
        return sorted(mapping)
    except TypeError:
        raise TypeError(f"The keys of a nested dict must be sortable: {list(mapping)}.") from None


def _keyed_children(structure: Any) -> list[tuple[Any, Any]]:
    kind = _kind(structure, True)
    if kind == "mapping":
        return [(key, structure[key]) for key in _sorted_keys(structure)]
    if kind == "attrs":
        return [(a.name, getattr(structure, a.name)) for a in structure.__attrs_attrs__]
    if kind == "namedtuple":
        return list(zip(structure._fields, structure, strict=True))
    if kind == "custom":
        return list(enumerate(structure.__tf_flatten__()[1]))
    if kind == "composite":
        return [(type(structure).__name__, structure._components())]
    return list(enumerate(structure))


def children(structure: Any) -> list[Any]:
    """The items one level down, with a dict's in the order of its sorted keys."""
    if type(structure) is list or type(structure) is tuple:
        return list(structure)
    return [child for _, child in _keyed_children(structure)]


def rebuild(structure: Any, items: list[Any]) -> Any:
    """A structure of the same type, with these in place of its `children`."""
    kind, cls = _kind(structure, True), type(structure)
    if kind == "mapping":
        by_key = dict(zip(_sorted_keys(structure), items, strict=True))
        pairs = [(key, by_key[key]) for key in structure]
        if not isinstance(structure, MutableMapping):
            return cls(dict(pairs))
        result = cls(structure.default_factory) if isinstance(structure, defaultdict) else cls()
        for key, item in pairs:
            result[key] = item
        return result
    if kind in ("attrs", "namedtuple"):
        return cls(*items)
    if kind == "custom":
        return structure.__tf_unflatten__(structure.__tf_flatten__()[0], tuple(items))
    if kind == "composite":
        return structure._from_components(items[0])
    return items if isinstance(structure, range | MappingView) else cls(items)


def flatten(structure: Any, expand_composites: bool = False) -> list[Any]:
    """The atoms, depth first. With `expand_composites`, IndexedSlices and the like are opened."""
    if _kind(structure, expand_composites) is None:
        return [structure]
    items = children(structure)
    if _are_atoms(items):
        return items
    return [atom for child in items for atom in flatten(child, expand_composites)]


def flatten_with_paths(structure: Any, path: Path = ()) -> list[tuple[Path, Any]]:
    """Each atom, after the keys, fields and positions that lead to it."""
    if _kind(structure) is None:
        return [(path, structure)]
    pairs = _keyed_children(structure)
    return [found for key, child in pairs for found in flatten_with_paths(child, (*path, key))]


def _pack(structure: Any, atoms: Iterator[Any], expand_composites: bool) -> Any:
    if _kind(structure, expand_composites) is None:
        return next(atoms)
    items = children(structure)
    if _are_atoms(items):
        return rebuild(structure, list(islice(atoms, len(items))))
    return rebuild(structure, [_pack(child, atoms, expand_composites) for child in items])


def pack_sequence_as(structure: Any, flat_sequence: Any, expand_composites: bool = False) -> Any:
    """The reverse of `flatten`: puts the items in the places of the structure's atoms."""
    if not is_nested(flat_sequence):
        raise TypeError(f"flat_sequence must be a list or tuple, not {flat_sequence!r}.")
    count = len(flatten(structure, expand_composites))
    if count != len(flat_sequence):
        raise ValueError(
            f"The structure has {count} atoms, but there are {len(flat_sequence)} items to pack."
        )
    return _pack(structure, iter(flat_sequence), expand_composites)


def _same_type(first: Any, second: Any) -> bool:
    kind = _kind(first, True)
    if kind != _kind(second, True):
        return False
    if kind == "namedtuple":
        names_match = type(first).__name__ == type(second).__name__
        return names_match and first._fields == second._fields
    # Subclasses count as their bases, since objects that track their attributes use them.
    shares_base = any(isinstance(first, b) and isinstance(second, b) for b in (list, tuple))
    return kind == "mapping" or shares_base or type(first) is type(second)


def _check_level(first: Any, second: Any, path: Path, check_types: bool, expand: bool) -> None:
    """Compares two structures without looking into their children."""
    kinds = _kind(first, expand), _kind(second, expand)
    error: type[Exception] = ValueError
    if None in kinds:
        fault = "only one of them is nested"
    elif (check_types or "composite" in kinds) and not _same_type(first, second):
        error, fault = TypeError, "their types differ"
    elif kinds == ("mapping", "mapping") and check_types and set(first) != set(second):
        fault = "their keys differ"
    elif len(children(first)) != len(children(second)):
        fault = "their lengths differ"
    else:
        return
    place = " at " + "".join(f"[{key!r}]" for key in path) if path else ""
    raise error(f"The structures differ{place}, where {fault}: {first!r} and {second!r}.")


def _compare(first: Any, second: Any, path: Path, check_types: bool, expand: bool) -> None:
    if _kind(first, expand) is None and _kind(second, expand) is None:
        return
    _check_level(first, second, path, check_types, expand)
    for (key, a), b in zip(_keyed_children(first), children(second), strict=True):
        _compare(a, b, (*path, key), check_types, expand)


def assert_same_structure(
    nest1: Any, nest2: Any, check_types: bool = True, expand_composites: bool = False
) -> None:
    """Raises ValueError if the nesting differs, or TypeError if the types of containers do."""
    _compare(nest1, nest2, (), check_types, expand_composites)


def map_structure(
    func: Callable[..., Any],
    *structure: Any,
    check_types: bool = True,
    expand_composites: bool = False,
) -> Any:
    """Calls `func` on the corresponding atoms, and nests the results as the first structure."""
    if not callable(func):
        raise TypeError(f"func must be callable, not {func!r}.")
    if not structure:
        raise ValueError("map_structure needs at least one structure.")
    for other in structure[1:]:
        _compare(structure[0], other, (), check_types, expand_composites)
    columns = [flatten(item, expand_composites) for item in structure]
    results = [func(*atoms) for atoms in zip(*columns, strict=True)]
    return _pack(structure[0], iter(results), expand_composites)


def flatten_up_to(shallow: Any, structure: Any, check_types: bool = True) -> list[Any]:
    """The parts of `structure` that stand where `shallow` has atoms."""
    if _kind(shallow) is None:
        return [structure]
    _check_level(shallow, structure, (), check_types, False)
    pairs = zip(children(shallow), children(structure), strict=True)
    return [part for outer, inner in pairs for part in flatten_up_to(outer, inner, check_types)]


def map_structure_up_to(
    shallow: Any, func: Callable[..., Any], *structures: Any, check_types: bool = True
) -> Any:
    """`map_structure` that goes no deeper than `shallow` does."""
    columns = [flatten_up_to(shallow, structure, check_types) for structure in structures]
    return _pack(shallow, iter([func(*parts) for parts in zip(*columns, strict=True)]), False)
