"""Python control flow over tensors. Run eagerly, each is its own reference for the traced form."""

import collections
import functools

import tfcore as tf

PROGRAMS = []
Pair = collections.namedtuple("Pair", "low high")
_total = None


def program(function):
    """Takes an int32 scalar `n` from 0 to 6, and a float32 vector `x` of 4 or 5 elements."""
    PROGRAMS.append(function)
    return function


@program
def chained_branches(n, x):
    if n < 2:
        y = x + 1
    elif n == 3:
        y = x * 2
    else:
        scratch = x - 1
        y = scratch * scratch
    return y


@program
def early_returns(n, x):
    if n == 0:
        return -x
    if n > 2:
        if n > 4:
            return x * 4
        y = x + 3
    else:
        y = x + 2
    return y * 10


@program
def temporary_that_differs(n, x):
    if n > 2:
        t = tf.cast(x, tf.int32)
        x = tf.cast(t, tf.float32)
    t = 5.0
    return x + t


@program
def collatz(n, x):
    n, steps = n + 1, 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return steps


@program
def break_continue_else(n, x):
    total = 0
    for i in tf.range(n):
        if i == 1:
            continue
        if i == 4:
            break
        total += i
    else:
        total += 100
    return total


@program
def while_true(n, x):
    i = tf.constant(0)
    while True:
        i += 2
        if i > n:
            break
    return i


@program
def return_from_while_true(n, x):
    while True:
        x = x * 2
        n -= 1
        if n <= 0:
            return x


@program
def return_from_nested_loops(n, x):
    for i in tf.range(4):
        for j in range(i):
            if i * j == n:
                return {"i": i, "j": j}
    return {"i": -1, "j": -1}


@program
def python_loop_ended_by_tensor(n, x):
    count = 0
    for step in [1, 2, 3, 4]:
        if n < step:
            break
        count += step
    return count


@program
def rows_enumerated_and_zipped(n, x):
    total = 0.0
    for i, (a, b) in enumerate(zip(x, x[::-1])):  # noqa: B905
        total += a * b * float(i)
    for value in x:
        total += value
    return total


@program
def boolean_operators(n, x):
    return n > 1 and n < 5, n < 1 or not n < 5, 1 < n <= 3, n < len(x) and x[n] > 0


@program
def first_bound_in_loop(n, x):
    for i in tf.range(n + 1):
        last = x * tf.cast(i, tf.float32)
    return last


@program
def item_first_set_in_loop(n, x):
    logs = {}
    for value in x:
        logs["last"] = value
    return logs


@program
def nested_state(n, x):
    bounds = Pair(x, x)
    table = {"count": 0, "fixed": 1.5}
    for _ in range(n):
        bounds = Pair(bounds.low - 1, bounds.high + table["fixed"])
        table["count"] += 2
    return bounds, table


class Base:
    def step(self, x):
        return x + 1 if x[0] > 0 else x - 1


class Counter(Base):
    def __init__(self):
        self.__seen = 0

    def __call__(self, n, x):
        while self.__seen < n:
            self.__seen += 2
            if self.__seen > 2:
                x = super().step(x)
        return x, self.__seen


@program
def methods_and_attributes(n, x):
    return Counter()(n, x)


def _clip(limit, value):
    if value > limit:
        return limit
    return value


@program
def callees(n, x):
    pick = [lambda v: v + 1 if v > 2 else v, lambda v: v - 1 if v > 2 else v * 7]
    return functools.partial(_clip, 3)(n), pick[0](n), pick[1](n)


@program
def closures(n, x):
    scale = 1.0

    def bump():
        nonlocal scale
        if n > 3:
            scale = scale + 1

    def apply():
        return x * scale

    if n > 1:
        scale = 3.0
    bump()
    return apply()


@program
def global_state(n, x):
    global _total
    _total = 0
    for i in tf.range(n):
        _total += i
    result, _total = _total, None
    return result


@program
def collects(n, x):
    array = tf.TensorArray(tf.float32, 0, dynamic_size=True, element_shape=[])
    for value in x:
        if value > tf.cast(n, tf.float32) - 3:
            array = array.write(array.size(), value)
    return array.stack()


@program
def grows(n, x):
    for _ in tf.range(n):
        tf.autograph.experimental.set_loop_options(shape_invariants=[(x, tf.TensorShape([None]))])
        x = tf.concat([x, x[:1]], 0)
    return x


@program
def assignment_in_condition(n, x):
    total = 0
    while (half := n // 2) > 0:
        total += half
        n = half
    return total


@program
def try_and_with(n, x):
    try:
        with tf.name_scope("inner"):
            if n > 3:
                return x * 0
        y = x + 1
    except KeyError:
        y = x
    else:
        y = y * 2
    finally:
        pass
    return y


@program
def builtins_on_tensors(n, x):
    total: int = 0
    for i in range(n, 0, -2):
        total += max(i, 3) + min(i, 2) + int(abs(x[0]))
    return total


@program
def functional_forms(n, x):
    squares = tf.map_fn(lambda v: v * v if v > 0 else v, x)
    sums = tf.scan(lambda total, v: total + v, x, reverse=True)
    _, doubled = tf.while_loop(lambda i, _: i < n, lambda i, v: (i + 1, v * 2), (0, x))
    chosen = tf.switch_case(n, [lambda: x, lambda: -x], default=lambda: x * 9)
    first = tf.case([(n < 2, lambda: 1), (n < 4, lambda: 2)], default=lambda: 3)
    folded = tf.foldl(lambda a, v: a * 2 + v, x), tf.foldr(lambda a, v: a * 2 + v, x, 1.0)
    pairs = tf.vectorized_map(lambda v: {"both": tf.stack([v, -v])}, x)
    return squares, sums, doubled, chosen, first, folded, pairs
