"""In csrc/ an include points only at its own folder or an earlier layer."""

import re
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "csrc"
LAYERS = [
    {"tensorflow"},  # the public C headers
    {"base", "scalar", "tfcore"},  # the last stands for our additions to those
    {"proto", "simd", "fs"},
    {"core"},
    {"graph"},
    {"formats", "autodiff"},
    {"ops", "passes"},
    {"fusion"},
    {"runtime"},
    {"capi"},
    {"python"},
]
LEVELS = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}


def includes():
    for path in sorted(SOURCE.rglob("*")):
        if path.suffix in (".h", ".cc", ".inc"):
            place = path.relative_to(SOURCE).as_posix().removeprefix("include/")
            for target in re.findall(
                r'^#include "(\w+/.+)"', path.read_text("utf-8"), re.MULTILINE
            ):
                yield place.split("/"), target.split("/")


def test_includes_point_down():
    found = list(includes())
    assert len(found) > 100
    assert [(a, b) for a, b in found if a[0] != b[0] and LEVELS[b[0]] >= LEVELS[a[0]]] == []


def test_op_families_are_independent():
    pairs = [(a, b) for a, b in includes() if a[0] == b[0] == "ops"]
    assert [(a, b) for a, b in pairs if b[1] not in (a[1], "common")] == []
