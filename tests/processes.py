"""Running Python code in a process of its own."""

import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

#: Whether a sanitizer's runtime is preloaded.
UNDER_SANITIZER = "san.so" in os.environ.get("LD_PRELOAD", "")


def without_preloads():
    """The variables for a tool of the system, which may not work under a sanitizer."""
    return {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}


def run_python(*pieces, **variables):
    """The output of code that must succeed without a word of complaint."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "script.py"  # Control flow is converted only if it has a source.
        script.write_text("\n".join(map(textwrap.dedent, pieces)), encoding="utf-8")
        return run_arguments("-W", "ignore::DeprecationWarning", script, **variables)


def run_arguments(*arguments, **variables):
    environment = {k: v for k, v in {**os.environ, **variables}.items() if v is not None}
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900)
    assert (result.returncode, result.stderr) == (0, ""), result.stderr[-6000:]
    return result.stdout


def preloading(source, folder):
    """Compiles a C file. Returns the library, and a value for LD_PRELOAD that adds it."""
    library = Path(folder) / f"{Path(source).stem}.so"
    command = ["cc", "-shared", "-fPIC", "-Wall", "-Werror", source, "-ldl", "-o", library]
    subprocess.run(command, env=without_preloads(), check=True)
    return library, f"{os.environ.get('LD_PRELOAD', '')} {library}".strip()
