"""The build backend that pip calls: scikit-build-core, with the profiles of TFCORE_CONFIG."""

from __future__ import annotations

import os
import sys

from scikit_build_core import build as _upstream
from scikit_build_core.build import build_sdist, get_requires_for_build_sdist

from .project import ROOT, BuildError, say
from .recipe import Recipe

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]

Settings = dict[str, list[str] | str]


def _settings(given: Settings | None, *, prepare: bool = False) -> Settings:
    try:
        recipe = Recipe.from_environment()
        if recipe.plan.target and not recipe.plan.gives_wheel:
            name = recipe.plan.target.name
            raise BuildError(f"{name} gives no wheel. Run `nox -s build -- --target={name}`.")
        if prepare:
            recipe.prepare()
            if recipe.cuda:
                say("note: pip builds the CPU wheel only. Run `nox -s build -- --config=cuda`.")
    except BuildError as error:
        sys.exit(f"tfcore: {error}")
    # pip's new environment makes CMake start afresh each time, so keep off the driver's folder.
    folder = recipe.build_dir.with_name(f"pip-{recipe.build_dir.name}")
    build_dir = str(folder) if os.access(ROOT, os.W_OK) else ""
    return {**recipe.settings(), "build-dir": build_dir, **(given or {})}


def get_requires_for_build_wheel(config_settings: Settings | None = None) -> list[str]:
    return _upstream.get_requires_for_build_wheel(_settings(config_settings))


def get_requires_for_build_editable(config_settings: Settings | None = None) -> list[str]:
    return _upstream.get_requires_for_build_editable(_settings(config_settings))


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: Settings | None = None
) -> str:
    settings = _settings(config_settings)
    return _upstream.prepare_metadata_for_build_wheel(metadata_directory, settings)


def prepare_metadata_for_build_editable(
    metadata_directory: str, config_settings: Settings | None = None
) -> str:
    settings = _settings(config_settings)
    return _upstream.prepare_metadata_for_build_editable(metadata_directory, settings)


def build_wheel(
    wheel_directory: str,
    config_settings: Settings | None = None,
    metadata_directory: str | None = None,
) -> str:
    settings = _settings(config_settings, prepare=True)
    return _upstream.build_wheel(wheel_directory, settings, metadata_directory)


def build_editable(
    wheel_directory: str,
    config_settings: Settings | None = None,
    metadata_directory: str | None = None,
) -> str:
    settings = _settings(config_settings, prepare=True)
    return _upstream.build_editable(wheel_directory, settings, metadata_directory)
