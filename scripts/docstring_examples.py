"""Runs the examples in TensorFlow's own docstrings on TensorFlow and on tfcore, and compares.

Run it with a Python that has both:

    python scripts/docstring_examples.py [-v] [PREFIX ...]

A prefix such as `math.`, `Variable` or `data.Dataset` limits it. A docstring agrees if every one of
its statements prints the same, or raises the same class of exception. White space does not count,
and floats may differ by one part in 100,000. Where two runs of TensorFlow differ from each other,
as with unseeded random values, the numbers are left out. Docstrings that TensorFlow itself cannot
run are not counted, nor are those with ragged or sparse tensors.
"""

from __future__ import annotations

import argparse
import collections
import contextlib
import doctest
import inspect
import io
import math
import os
import re
import signal
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from api_names import NAMESPACES, members

_SECONDS_FOR_A_DOCSTRING = 20
_LEFT_OUT = re.compile(r"ragged|tf\.sparse|SparseTensor", re.IGNORECASE)
_NUMBER = re.compile(r"(0x[0-9a-f]+|[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)")
_RAISED = "raised "


@dataclass
class Verdict:
    name: str
    #: Of the statements that print or raise in TensorFlow, how many there are and how many agree.
    printing: int
    agreeing: int
    #: The statement, TensorFlow's output and tfcore's, wherever they differ.
    differences: list[tuple[str, str, str]]


def _docstrings(tensorflow: Any) -> Iterator[tuple[str, str]]:
    """Each docstring once, under the first name that has it."""
    found = [item for path in (*NAMESPACES[1:], "") for item in members(tensorflow, path)]
    found.append(("data.Dataset", tensorflow.data.Dataset))
    for name, value in list(found):
        if inspect.isclass(value):
            found += members(tensorflow, name)
            found += [(f"{name}.{key}", item) for key, item in vars(value).items() if "__" in key]
    seen = set()
    for name, value in found:
        text = getattr(value, "__doc__", None)
        is_own = "tensorflow" in str(getattr(getattr(value, "fget", value), "__module__", ""))
        if is_own and isinstance(text, str) and ">>>" in text and text not in seen:
            seen.add(text)
            yield name, text


def _time_out(*_: object) -> None:
    raise TimeoutError


def _run(package: Any, examples: Sequence[doctest.Example]) -> list[str]:
    """What each statement prints. TensorFlow's own doctests have the same three names in scope."""
    scope = {"tf": package, "np": np, "os": os, "__name__": "__main__"}
    package.random.set_seed(None)
    np.random.seed(0)
    outputs = []
    signal.signal(signal.SIGALRM, _time_out)
    for example in examples:
        filename = os.path.abspath(f"example_{abs(hash(example.source))}.py")
        with open(filename, "w", encoding="utf-8") as file:  # tracing reads the source
            file.write(example.source)
        printed = io.StringIO()
        signal.alarm(_SECONDS_FOR_A_DOCSTRING)
        try:
            with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(io.StringIO()):
                exec(compile(example.source, filename, "single", dont_inherit=True), scope)
            outputs.append(printed.getvalue())
        except Exception as error:
            outputs.append(f"{_RAISED}{type(error).__name__}\n{error}")
        finally:
            signal.alarm(0)
    return outputs


def _same(first: str, second: str, compare_numbers: bool = True) -> bool:
    if first.startswith(_RAISED) or second.startswith(_RAISED):
        return first.partition("\n")[0] == second.partition("\n")[0]
    ours, theirs = _NUMBER.split(first), _NUMBER.split(second)
    words = [["".join(text.split()) for text in parts[::2]] for parts in (ours, theirs)]
    if words[0] != words[1]:
        return False
    return not compare_numbers or all(
        a == b or a.startswith("0x") or _close(a, b)
        for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )


def _close(first: str, second: str) -> bool:
    are_floats = all("." in text or "e" in text for text in (first, second))
    return are_floats and math.isclose(float(first), float(second), rel_tol=1e-5, abs_tol=1e-6)


def _judge(name: str, text: str, tensorflow: Any, tfcore: Any) -> Verdict | None:
    try:
        examples = doctest.DocTestParser().get_examples(re.sub(r"(?m)^\s*```.*$", "", text))
    except ValueError:
        return None
    if any(_LEFT_OUT.search(example.source + example.want) for example in examples):
        return None
    expected = _run(tensorflow, examples)
    for example, output in zip(examples, expected, strict=True):
        if output.startswith(_RAISED) and "Traceback" not in example.want:
            return None
    actual = _run(tfcore, examples)
    again = expected if all(map(_same, expected, actual)) else _run(tensorflow, examples)
    verdict = Verdict(name, sum(map(bool, expected)), 0, [])
    for example, theirs, repeated, ours in zip(examples, expected, again, actual, strict=True):
        if _same(theirs, ours, compare_numbers=_same(theirs, repeated)):
            verdict.agreeing += bool(theirs)
        else:
            verdict.differences.append((example.source, theirs, ours))
    return verdict


def compare(prefixes: Sequence[str] = ()) -> list[Verdict]:
    """A verdict on each docstring that counts."""
    import tensorflow

    import tfcore

    wanted = [pair for pair in _docstrings(tensorflow) if pair[0].startswith(tuple(prefixes) or "")]
    start = os.getcwd()
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        os.chdir(folder)
        try:
            verdicts = [_judge(name, text, tensorflow, tfcore) for name, text in wanted]
        finally:
            os.chdir(start)
    return [verdict for verdict in verdicts if verdict is not None]


def _group_of(name: str) -> str:
    first = name.partition(".")[0]
    return first if first in (*NAMESPACES, "data") else "top level"


def summary(verdicts: Sequence[Verdict]) -> str:
    """A Markdown table, with a row for each namespace."""
    groups = collections.defaultdict(list)
    for verdict in verdicts:
        groups[_group_of(verdict.name)].append(verdict)
    rows = ["| Namespace | Docstrings that agree | Outputs that agree |", "| --- | --- | --- |"]
    for name, group in [*sorted(groups.items()), ("All", verdicts)]:
        docstrings = f"{sum(not v.differences for v in group)} of {len(group)}"
        outputs = f"{sum(v.agreeing for v in group)} of {sum(v.printing for v in group)}"
        rows.append(f"| {name} | {docstrings} | {outputs} |")
    return "\n".join(rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("prefixes", nargs="*", metavar="PREFIX")
    parser.add_argument("-v", "--verbose", action="store_true", help="show the first difference")
    arguments = parser.parse_args()
    verdicts = compare(arguments.prefixes)
    for verdict in verdicts:
        if verdict.differences:
            print("differs:", verdict.name)
        for parts in verdict.differences[: arguments.verbose]:
            for label, text in zip((">>>", "TensorFlow:", "tfcore:"), parts, strict=True):
                print("   ", label, " ".join(text.split())[:300])
    print(summary(verdicts))
    return 0


if __name__ == "__main__":
    sys.exit(main())
