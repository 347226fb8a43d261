"""The project's tasks. `nox --list` describes them."""

from __future__ import annotations

import sys
from pathlib import Path

import nox

nox.needs_version = ">=2025.2.9"
nox.options.sessions = ["tests", "lint"]
nox.options.reuse_venv = "yes"

ROOT = Path(__file__).parent
PROJECT = nox.project.load_toml(ROOT / "pyproject.toml")


def install(session: nox.Session, *groups: str) -> None:
    """Build and check a wheel, with TFCORE_CONFIG if set, and install it with the groups."""
    out = Path(session.create_tmp()) / "wheel"
    for stale in out.glob("*.whl"):
        stale.unlink()
    session.run_install(sys.executable, "scripts/build.py", f"--out={out}", external=True)
    wheels = [str(wheel) for wheel in out.glob("*.whl")]
    session.install(*wheels, *nox.project.dependency_groups(PROJECT, *groups))
    session.install("--force-reinstall", "--no-deps", *wheels)


@nox.session
def tests(session: nox.Session) -> None:
    """Build a wheel, install it and run the tests. Arguments go to pytest."""
    install(session, "test", "examples", "cloud", "mpi")
    session.run("pytest", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """Run the formatters' checks, the linters and mypy. See scripts/lint.py for the arguments."""
    needs = [*PROJECT["build-system"]["requires"], *PROJECT["project"]["dependencies"]]
    session.install(*needs, *nox.project.dependency_groups(PROJECT, "lint", "build"))
    session.run("python", "scripts/lint.py", *session.posargs)


@nox.session(python=False)
def build(session: nox.Session) -> None:
    """Write checked wheels to dist/. `nox -s build -- --help` lists the options."""
    session.chdir(session.invoked_from)
    session.run(sys.executable, ROOT / "scripts" / "build.py", *session.posargs)


@nox.session(python=False)
def matrix(session: nox.Session) -> None:
    """Build and test every profile and target. Slow; name rows to run only those."""
    session.chdir(session.invoked_from)
    session.run(sys.executable, ROOT / "scripts" / "matrix.py", *session.posargs)


@nox.session
def fuzz(session: nox.Session) -> None:
    """Fuzz the parsers and kernels under sanitizers. `nox -s fuzz -- --help` lists the options."""
    install(session, "build", "fuzz")
    session.install(*PROJECT["build-system"]["requires"])
    session.run("python", "scripts/fuzz.py", *session.posargs)


@nox.session
def bench(session: nox.Session) -> None:
    """Time tfcore beside TensorFlow and other peers, and check that their answers agree."""
    install(session, "tensorflow", "peers")
    session.run("python", "benchmarks/run.py", *session.posargs)


@nox.session
def compat(session: nox.Session) -> None:
    """Compare every op's schema, values, shapes and refusals with TensorFlow's."""
    install(session, "test", "tensorflow", "mpi")
    session.run("python", "-m", "tests.compat", *session.posargs)
    if not session.posargs:
        # tf-keras asks for `tensorflow`, which tensorflow-cpu already provides.
        session.install("--no-deps", *nox.project.dependency_groups(PROJECT, "keras2"))
        session.run("pytest", "tests/oracle")
