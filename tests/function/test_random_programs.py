"""Random nests of if, while, for, break, continue and return, against Python's own meaning."""

import random
import runpy

import pytest

import tfcore as tf

NAMES = ["a", "b", "c"]


class Writer:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.counters = 0

    def value(self):
        x, y = self.rng.choices([*NAMES, "p", str(self.rng.randrange(5))], k=2)
        return self.rng.choice(
            [f"({x} + {y}) % 7", f"({x} * 3 - {y}) % 5", x, f"({x} if {self.test()} else {y})"]
        )

    def test(self):
        x, y = self.rng.choices([*NAMES, "p"], k=2)
        simple = f"{x} {self.rng.choice(['<', '>', '==', '!='])} {self.rng.choice([y, 2])}"
        return self.rng.choice(
            [simple, simple, f"not {simple}", f"{simple} and {y} > 1", f"{simple} or {y} > 3"]
        )

    def block(self, depth, in_loop):
        lines = [
            line for _ in range(self.rng.randint(1, 3)) for line in self.statement(depth, in_loop)
        ]
        if self.rng.random() < 0.3:
            lines.append(
                self.rng.choice([f"return {self.value()}", *["break", "continue"] * in_loop])
            )
        return ["    " + line for line in lines]

    def statement(self, depth, in_loop):
        kind = self.rng.choice(
            ["set", "set", "temporary", "effect", *["if", "if", "for", "while"] * (depth > 0)]
        )
        target = self.rng.choice(NAMES)
        if kind == "set":
            return [f"{target} = {self.value()}"]
        if kind == "temporary":
            return [f"t = {self.value()}", f"{target} = t + 1"]
        if kind == "effect":
            return [f"log.assign((log * 3 + {self.value()}) % 1009)"]
        self.counters += 1
        i = f"i{self.counters}"
        if kind == "if":
            lines = [f"if {self.test()}:", *self.block(depth - 1, in_loop)]
        elif kind == "for":
            items = self.rng.choice([f"count({target} % 3)", "range(2)"])
            lines = [f"for {i} in {items}:", f"    b = b + {i}", *self.block(depth - 1, True)]
        else:
            lines = [
                f"{i} = 0",
                f"while {i} < 2 and ({self.test()}):",
                f"    {i} += 1",
                *self.block(depth - 1, True),
            ]
        return lines + (
            ["else:", *self.block(depth - 1, in_loop)] if self.rng.random() < 0.4 else []
        )

    def program(self):
        body = [line for _ in range(3) for line in self.statement(2, False)]
        lines = ["c = 1", *body, "return a + 10 * b + 100 * c"]
        return "def f(a, b, p, log, count):\n" + "".join(f"    {line}\n" for line in lines)


class Log:
    """A variable of plain Python."""

    value = 0

    def __mul__(self, factor):
        return self.value * factor

    def assign(self, value):
        self.value = value


def check(seed, folder):
    source = Writer(seed).program()
    (folder / f"program{seed}.py").write_text(source)
    function = runpy.run_path(str(folder / f"program{seed}.py"))["f"]
    traced, variable, log = tf.function(function), tf.Variable(0), Log()
    for a in range(5):
        for b in range(4):
            actual = traced(tf.constant(a), tf.constant(b), seed % 4, variable, tf.range)
            assert (int(actual), int(variable)) == (
                function(a, b, seed % 4, log, range),
                log.value,
            ), source


@pytest.mark.parametrize("seed", range(30))
def test_a_traced_program_does_what_python_does(seed, tmp_path):
    check(seed, tmp_path)
