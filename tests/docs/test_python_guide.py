"""The example in docs/python.md."""

import re
import subprocess
import sys
from pathlib import Path


def test_the_example_trains(tmp_path):
    guide = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    (tmp_path / "example.py").write_text(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1])
    subprocess.run([sys.executable, "example.py"], cwd=tmp_path, check=True)
