import json
from pathlib import Path
from typing import NamedTuple

import pytest

import tfcore.compat.v1 as tf
from tfcore._cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        assert self.status in (0, 1), self.err
        return json.loads(self.out)

    def refusal(self):
        """The message, after checking that it is all that was printed."""
        assert (self.status, self.out) == (2, "")
        assert self.err.startswith("tfcore: ")
        assert "TRACEBACK" not in self.err
        return self.err


@pytest.fixture
def fixtures():
    return Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def freeze(tmp_path):
    """Saves the graph that `build` makes from placeholders, given as name=(dtype, shape)."""

    def save(build=None, **inputs):
        with tf.Graph().as_default() as graph:
            tensors = {name: tf.placeholder(*spec, name) for name, spec in inputs.items()}
            outputs = build(**tensors) if build else {f"{k}_out": v for k, v in tensors.items()}
            for name, tensor in outputs.items():
                tf.identity(tensor, name)
        path = tmp_path / "graph.pb"
        path.write_bytes(graph.as_graph_def().SerializeToString())
        return path

    return save


@pytest.fixture
def echo(cli, freeze, tmp_path):
    """Runs a model that returns its inputs on one file, so as to see how the file was read."""

    def run(name, content, *options, **inputs):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("run", freeze(**inputs), "--input", name, "--json", *options)

    return run
