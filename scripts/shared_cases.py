"""Usage: shared_cases.py PYTHON

Runs the model cases of ../shared/models through the tfcore that PYTHON has installed, on each
instruction set, with the optimiser on and off. They hold other projects' files, so they are kept
beside the checkout. The small generated cases are exported by TensorFlow on first use, and cached.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from tfcore_build.commands import Command, run
from tfcore_build.project import ROOT, BuildError, dependency_group
from tfcore_build.provision import PIP_INSTALL, cached_folder, fill_once, python_tools

MODELS = Path(os.environ.get("TFCORE_SHARED", ROOT.parent / "shared")).absolute() / "models"
PUBLIC = [MODELS / "public", MODELS / "public_nchw"]
_SMALL_MODELS = ["mlp", "cnn_batchnorm", "gru", "lstm", "tabular", "transformer", "unet"]
# tfkeras_bilstm_masked is small too, but slow to export.
SMALL = [
    "module_control_flow",
    "keras3_bilstm_masked",
    *(f"{keras}_{model}" for keras in ("keras3", "tfkeras") for model in _SMALL_MODELS),
]


def generated(names: Sequence[str]) -> list[Path]:
    """Return the folders of generated cases. TFCORE_GENERATED_CASES may name ready-made ones."""
    if ready := os.environ.get("TFCORE_GENERATED_CASES"):
        return [Path(ready).absolute() / name for name in names]
    script = MODELS / "make_generated.py"
    folder = cached_folder("cases", (script.read_bytes(), names))

    def export() -> None:
        python = python_tools("tensorflow", Path(sys.executable), dependency_group("tensorflow"))
        # tf-keras asks for `tensorflow`, which tensorflow-cpu already provides.
        run(
            [python, *PIP_INSTALL, "--no-deps", *dependency_group("keras2")],
            "cannot fetch tf-keras.",
        )
        run([python, script, folder, *names], "TensorFlow cannot export the cases.")

    fill_once(folder, f"{len(names)} model cases from TensorFlow", export)
    return [folder / name for name in names]


def runner(python: Path, folders: Sequence[Path]) -> Command:
    return [python, MODELS / "run_cases.py", "--module=tfcore", "--timeout=600", *folders]


def instruction_sets(python: Path) -> list[str]:
    """Return those that this machine has."""
    info = run([python, "-I", "-m", "tfcore", "info", "--json"], "tfcore does not start.")
    best: str = json.loads(info)["instruction_set"]
    return list(dict.fromkeys([best, *["avx2"] * (best == "avx512"), "baseline"]))


def main(python: Path) -> int:
    commands: list[Command] = [
        runner(python, PUBLIC),
        [python, ROOT / "scripts" / "check_extras.py", MODELS / "extras"],
        runner(python, generated(SMALL)),
    ]
    failed = False
    for isa in instruction_sets(python):
        for optimize in "10":
            print(f"TFCORE_ISA={isa} TFCORE_OPTIMIZE={optimize}", flush=True)
            env = os.environ | {"TFCORE_ISA": isa, "TFCORE_OPTIMIZE": optimize}
            for command in commands:
                failed |= subprocess.run(command, env=env, check=False).returncode != 0
    return int(failed)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        sys.exit(main(Path(sys.argv[1])))
    except (BuildError, OSError) as error:
        sys.exit(f"tfcore: {error}")
