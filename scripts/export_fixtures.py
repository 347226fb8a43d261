"""Export the test fixtures and the example model with real TensorFlow.

    pip install tensorflow-cpu tf-keras scikit-learn
    python scripts/export_fixtures.py [NAME]...

Each is a folder with a model or checkpoint, and the answers that TensorFlow gives for it.
"""

from __future__ import annotations

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from fixture_models import checkpoints, digits, graph_models, keras_models, object_models

ROOT = Path(__file__).resolve().parent.parent
FIXTURES: list[Callable[[Path], None]] = [
    object_models.tf2_module,
    object_models.tf2_tables,
    object_models.tf2_control_flow,
    graph_models.tf1_model,
    graph_models.tf1_text_model,
    graph_models.tf1_control_flow,
    keras_models.keras_cnn,
    keras_models.keras3_optimizer,
    keras_models.keras2_optimizer,
    keras_models.legacy_optimizer,
    checkpoints.checkpoint_dtypes,
    checkpoints.checkpoint_sharded,
    checkpoints.checkpoint_partitioned,
    checkpoints.checkpoint_v1,
]
EXAMPLES: list[Callable[[Path], None]] = [digits.digits]


def check_no_local_paths(folder: Path, scratch: str) -> None:
    for file in folder.rglob("*"):
        for path in (scratch, str(ROOT), sys.prefix):
            if file.is_file() and os.fsencode(path) in file.read_bytes():
                raise SystemExit(f"{file} holds the local path {path}")


def export(write: Callable[[Path], None], destination: Path) -> None:
    """Replace what `write` makes. It gets a relative path, since files record the paths used."""
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        folder = Path(destination.name)
        folder.mkdir()
        write(folder)
        check_no_local_paths(folder, scratch)
        destination.mkdir(parents=True, exist_ok=True)
        for made in folder.iterdir():
            shutil.rmtree(destination / made.name, ignore_errors=True)
            shutil.move(made, destination / made.name)
        os.chdir(ROOT)


def main() -> None:
    jobs = {write.__name__: (write, ROOT / "tests" / "fixtures") for write in FIXTURES}
    jobs |= {write.__name__: (write, ROOT / "examples") for write in EXAMPLES}
    parser = argparse.ArgumentParser(description="Export fixtures with real TensorFlow.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(jobs)}")
    names = parser.parse_args().names or list(jobs)
    if unknown := [name for name in names if name not in jobs]:
        parser.error(f"no such fixture: {', '.join(unknown)}")
    for name in names:
        write, parent = jobs[name]
        export(write, parent / name)
        print(f"wrote {(parent / name).relative_to(ROOT)}")


if __name__ == "__main__":
    main()
