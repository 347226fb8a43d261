"""`tfcore plugin new`, from the command to a plugin in use."""

import json
import os
import shutil
import subprocess
import venv
from pathlib import Path

import pytest

import tfcore
from tfcore._cli import main
from tfcore._plugins._project import KINDS


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_each_kind_goes_from_new_through_install_to_use(tmp_path):
    """pip builds in isolation, so it fetches setuptools. tfcore itself is only lent to the new
    environment, by a .pth file."""
    pip = pytest.importorskip("pip")
    venv.create(tmp_path / "env", symlinks=True)
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    lent = [Path(module.__file__).parents[1] for module in (tfcore, tfcore._core, pip, pytest)]
    (packages / "lent.pth").write_text("\n".join(map(str, lent)))
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    env.update(XDG_CACHE_HOME=str(tmp_path / "cache"), PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")

    def python(*arguments):
        command = [tmp_path / "env" / "bin" / "python", "-m", *arguments]
        result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    projects = [tmp_path / f"my-{kind}2" for kind in KINDS]
    for kind, project in zip(KINDS, projects, strict=True):
        assert main(["plugin", "new", str(project), "--kind", kind]) == 0
        (project / ".tfcore-home").unlink()  # as in a clone of the project
    python("pip", "install", "--disable-pip-version-check", *projects)

    records = json.loads(python("tfcore", "plugins", "--json"))
    records = {record["path"]: record for record in records}
    for kind in KINDS:
        record = records[str(packages / "tfcore-plugins" / f"libmy_{kind}2.so")]
        assert (record["status"], kind in record["provides"]) == ("loaded", True)
    assert "skipped" not in python("pytest", "-q", "--rootdir=.", *projects)


def test_a_project_takes_its_names_from_its_own(tmp_path):
    assert main(["plugin", "new", str(tmp_path / "fast_ops")]) == 0
    source = (tmp_path / "fast_ops" / "src" / "fast_ops.c").read_text()
    assert '"FastOpsSoftShrink"' in source
    assert "example" not in source.lower()


@pytest.mark.parametrize("name", ["3d", "two words", "dash-", "tfcore", "taken"])
def test_a_bad_or_taken_name_is_refused_and_nothing_is_written(tmp_path, capsys, name):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "README.md").write_text("mine")
    assert main(["plugin", "new", str(tmp_path / name)]) == 2
    assert name in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]
