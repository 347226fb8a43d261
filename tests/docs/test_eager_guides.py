import re
from pathlib import Path

import pytest

import tfcore as tf
from tests.capi.programs import build, call

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize("page", ["monitoring.md", "exchange.md"])
def test_python_example_holds(page):
    (source,) = examples(page, "python")
    exec(source, {})


def test_c_example_runs(tmp_path):
    (source,) = examples("c-eager.md", "c")
    (tmp_path / "square.c").write_text(source, encoding="utf-8")
    assert call(build(tmp_path / "square.c", tmp_path)) == "9\n"


def test_the_runtimes_metrics_are_listed():
    listed = re.findall(r"^\| `(/tfcore/.*?)`", (DOCS / "monitoring.md").read_text("utf-8"), re.M)
    assert sorted(listed) == list(tf.monitoring.snapshot("/tfcore/"))
