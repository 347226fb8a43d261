"""The driver's command line."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from .building import build, build_sdist
from .describing import GUIDE, dry_run, list_configs, with_current_tables
from .profiles import Catalog
from .project import ROOT, BuildError, say
from .pythons import find_python
from .recipe import Recipe


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="nox -s build --",
        description="Build and check tfcore's wheel. See docs/building.md.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--config", action="append", default=[], metavar="NAME", help="a profile; repeatable")
    add("--target", help="the platform to cross-compile for")
    add(
        "--ops-from",
        action="append",
        default=[],
        type=Path,
        metavar="MODEL",
        help="build only the kernels that this model needs; repeatable",
    )
    add("--out", type=Path, default=ROOT / "dist", metavar="DIR", help="default: dist")
    add("--python", help="the Python to build for: a version, such as 3.13, or a path")
    add("--cuda-archs", metavar="LIST", help="the GPU architectures for `cuda`, such as 80,90")
    add("--cuda-toolkit", metavar="DIR", help="the toolkit for `cuda`: its folder, or `pypi`")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--list-configs", action="store_true", help="describe the profiles and targets")
    instead("--dry-run", action="store_true", help="show what the command resolves to")
    instead("--sdist", action="store_true", help="write the source distribution")
    instead("--update-docs", action="store_true", help="regenerate the build guide's tables")
    return parser


def _execute(args: argparse.Namespace) -> None:
    if args.list_configs:
        say(list_configs(Catalog.load()))
    elif args.update_docs:
        guide = with_current_tables(GUIDE.read_text(encoding="utf-8"), Catalog.load())
        GUIDE.write_text(guide, encoding="utf-8")
    elif args.sdist:
        build_sdist(find_python(args.python), args.out)
    else:
        configs = [os.environ.get("TFCORE_CONFIG", ""), *args.config]
        recipe = Recipe.make(
            configs, args.target, args.ops_from, args.python, args.cuda_toolkit, args.cuda_archs
        )
        if args.dry_run:
            say(dry_run(recipe, args.out))
        else:
            build(recipe, args.out)


def main(argv: Sequence[str] | None = None) -> int:
    try:
        _execute(_parser().parse_args(argv))
    except (BuildError, OSError) as error:
        print(f"tfcore: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
