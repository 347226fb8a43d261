"""Profiles and targets, as pyproject.toml declares them, and what a choice of them comes to."""

from __future__ import annotations

import difflib
import itertools
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .project import BuildError, pyproject

CROSS = "cross-compile"


@dataclass(frozen=True)
class Entry:
    """What profiles and targets have in common. docs/building.md describes the fields."""

    name: str
    description: str
    includes: Sequence[str] = ()
    conflicts: Sequence[str] = ()
    toolchain: str | None = None
    define: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Profile(Entry):
    group: str | None = None
    default: bool = False
    host: str | None = None
    automatic: bool = False
    target: str | None = None
    settings: Mapping[str, str] = field(default_factory=dict)
    own_objects: bool = False
    preload: str | None = None
    notice: str | None = None
    unavailable: str | None = None


@dataclass(frozen=True)
class Target(Entry):
    machine: str = ""
    wheel: bool = False
    platform_tag: str | None = None


@dataclass(frozen=True)
class Catalog:
    profiles: Mapping[str, Profile]
    targets: Mapping[str, Target]

    @classmethod
    def load(cls, table: Mapping[str, Any] | None = None) -> Catalog:
        """Read a `[tool.tfcore]` table, by default the project's."""
        if table is None:
            table = pyproject()["tool"]["tfcore"]

        def fields(entry: Mapping[str, Any]) -> dict[str, Any]:
            return {key.replace("-", "_"): value for key, value in entry.items()}

        return cls(
            {name: Profile(name, **fields(entry)) for name, entry in table["profiles"].items()},
            {name: Target(name, **fields(entry)) for name, entry in table["targets"].items()},
        )

    def profile(self, name: str) -> Profile:
        if name in self.targets:
            raise BuildError(f"`{name}` is a target, not a profile. Pass --target={name}.")
        if name not in self.profiles:
            raise _unknown("profile", name, self.profiles)
        return self.profiles[name]

    def target(self, name: str) -> Target:
        aliases = {p.name: p.target for p in self.profiles.values() if p.target}
        name = aliases.get(name, name)
        if name not in self.targets:
            raise _unknown("target", name, [*self.targets, *aliases])
        return self.targets[name]


@dataclass(frozen=True)
class Plan:
    """A consistent set of profiles, in the order of their declaration, and the target if any."""

    profiles: Sequence[Profile]
    target: Target | None

    @property
    def names(self) -> list[str]:
        return [profile.name for profile in self.profiles]

    @property
    def entries(self) -> list[Entry]:
        return [*self.profiles, *([self.target] if self.target else [])]

    @property
    def toolchain(self) -> str:
        return next((entry.toolchain for entry in self.entries if entry.toolchain), "system")

    @property
    def gives_wheel(self) -> bool:
        return self.target is None or self.target.wheel


def host_platform() -> str:
    return {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)


def split_names(values: Iterable[str]) -> list[str]:
    """Return the names in comma-separated lists."""
    return [name for value in values for name in value.replace(",", " ").split()]


def resolve(
    configs: Iterable[str],
    target: str | None = None,
    *,
    host: str | None = None,
    catalog: Catalog | None = None,
) -> Plan:
    """Add what the named profiles include and what applies by default, and refuse conflicts."""
    catalog = catalog or Catalog.load()
    host = host or host_platform()
    causes: dict[str, str | None] = {}  # each chosen profile, and what brought it in

    def choose(name: str, cause: str | None) -> None:
        profile = catalog.profile(name)
        if name not in causes:
            causes[name] = cause
            for included in profile.includes:
                choose(included, cause or name)

    for name in configs:
        choose(name, None)
    chosen_target = _only_target(catalog, [target, *(catalog.profiles[n].target for n in causes)])
    if chosen_target:
        for name in (CROSS, *chosen_target.includes):
            choose(name, chosen_target.name)
    elif CROSS in causes:
        raise BuildError(f"`{CROSS}` needs --target, one of: {', '.join(catalog.targets)}.")

    for profile in catalog.profiles.values():
        applies = profile.default or (profile.automatic and profile.host == host)
        if applies and all(catalog.profiles[name].group != profile.group for name in causes):
            choose(profile.name, None)

    plan = Plan([p for p in catalog.profiles.values() if p.name in causes], chosen_target)
    _check(plan, host, causes)
    return plan


def _only_target(catalog: Catalog, names: Iterable[str | None]) -> Target | None:
    targets = sorted({catalog.target(name).name for name in names if name})
    if len(targets) > 1:
        raise BuildError(f"a build has one target, but this one names {' and '.join(targets)}.")
    return catalog.targets[targets[0]] if targets else None


def _check(plan: Plan, host: str, causes: Mapping[str, str | None]) -> None:
    def label(entry: Entry) -> str:
        cause = causes.get(entry.name)
        return f"`{entry.name}`" + (f" (from `{cause}`)" if cause else "")

    groups = {profile.name: profile.group for profile in plan.profiles if profile.group}
    for a, b in itertools.combinations(plan.entries, 2):
        same_group = a.name in groups and groups[a.name] == groups.get(b.name)
        if same_group or a.name in b.conflicts or b.name in a.conflicts:
            raise BuildError(f"{label(a)} conflicts with {label(b)}. Drop one of them.")
    for profile in plan.profiles:
        if profile.host and profile.host != host:
            raise BuildError(f"{label(profile)} builds on {profile.host}, and this is {host}.")


def _unknown(kind: str, name: str, known: Iterable[str]) -> BuildError:
    known = list(known)
    nearest = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.5)
    hint = f"Did you mean `{nearest[0]}`? " if nearest else ""
    return BuildError(f"unknown {kind} `{name}`. {hint}The {kind}s are: {', '.join(known)}.")
