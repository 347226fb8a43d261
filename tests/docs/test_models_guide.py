import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_examples_run(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    guide = (ROOT / "docs" / "models.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", guide, re.DOTALL)), {})
    printed = capsys.readouterr().out.splitlines()
    assert printed[:4] == ["[0 1 2 3 4 5 6 7 8 9]"] * 2 + ["[1. 2.]", "[1. 1. 4.]"]
