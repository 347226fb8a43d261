"""Small random changes that are likely to make valid arguments invalid."""

import numpy as np

from tests.compat.observe import is_tensor


def _mutate_shape(g, array):
    shape = list(array.shape)
    change = g.choice(["add", "drop", "resize", "resize", "empty"]) if shape else "add"
    if change == "add":
        shape.insert(g.choice([0, len(shape)]), g.choice([1, 1, 2, 0]))
    else:
        axis = g.int(0, len(shape) - 1)
        if change == "drop":
            del shape[axis]
        else:
            shape[axis] = 0 if change == "empty" else abs(shape[axis] + g.choice([-1, 1]))
    return np.resize(array, shape) if array.size else g.array(shape, array.dtype, 0, 1)


def _nearby(g, value):
    return g.choice([value - 1, value + 1, -value - 1, -1, 0, 100, -100])


def _mutate_element(g, array):
    limits = np.iinfo(array.dtype)
    result = array.copy()
    index = g.int(0, array.size - 1)
    value = g.choice([limits.min, limits.max]) if g.bool(0.2) else _nearby(g, array.item(index))
    result.flat[index] = min(max(value, limits.min), limits.max)
    return result


def _mutate_value(g, value):
    if is_tensor(value):
        array = np.asarray(value)
        has_integers = array.dtype.kind in "iu" and array.size > 0
        return _mutate_element(g, array) if has_integers and g.bool() else _mutate_shape(g, array)
    if isinstance(value, int):
        return _nearby(g, value)
    if isinstance(value, str):
        return "bogus"
    items = list(value)
    index = g.int(0, len(items) - 1)
    if g.bool(0.25):
        return items[:index] + items[index + 1 :] if g.bool() else [*items, items[index]]
    items[index] = _mutate_value(g, items[index])
    return items


def _is_mutable(value):
    if isinstance(value, list | tuple):
        return bool(value) and all(map(_is_mutable, value))
    return is_tensor(value) or (isinstance(value, int | str) and not isinstance(value, bool))


def mutate(g, arguments, fixed=()):
    """The name of one argument, and the arguments with that one changed; None if none can be."""
    names = [name for name, value in arguments.items() if name not in fixed and _is_mutable(value)]
    if not names:
        return None
    name = g.choice(names)
    return name, {**arguments, name: _mutate_value(g, arguments[name])}


def hide(g, arguments):
    """For each tensor, what shape inference may know of it: "value", a partial shape, or None."""

    def knowledge(value):
        if isinstance(value, list | tuple):
            return [knowledge(item) for item in value]
        array = np.asarray(value)
        # Small integer inputs are the ones that shapes depend on.
        if g.bool(0.7 if array.dtype.kind in "iu" and array.size <= 12 else 0.1):
            return "value"
        if g.bool(0.15):
            return None
        chance = g.choice([0, 0.4])
        return tuple(None if g.bool(chance) else dim for dim in array.shape)

    def holds_tensors(value):
        return is_tensor(value) or (isinstance(value, list | tuple) and any(map(is_tensor, value)))

    return {name: knowledge(value) for name, value in arguments.items() if holds_tensors(value)}
