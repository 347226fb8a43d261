"""Profiles and recipes in words: --list-configs, --dry-run, and the tables of the build guide."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable
from pathlib import Path

from .profiles import Catalog, Entry, Profile
from .project import ROOT
from .provision import is_complete
from .recipe import Recipe

GUIDE = ROOT / "docs" / "building.md"


def list_configs(catalog: Catalog) -> str:
    lines = []
    for title, entries in (("Profiles", catalog.profiles), ("Targets", catalog.targets)):
        lines.append(f"{title}:")
        for entry in entries.values():
            text = f"{entry.description} {_rules(catalog, entry)}".replace("`", "")
            first = f"  {entry.name:<17}"
            lines += textwrap.wrap(text, 100, initial_indent=first, subsequent_indent=" " * 19)
    return "\n".join(lines)


def dry_run(recipe: Recipe, out: Path) -> str:
    plan = recipe.plan
    products = ["a wheel"] * plan.gives_wheel + ["the C library"]
    products += ["the CUDA wheel"] * bool(recipe.cuda)
    rows = [
        ("profiles", ", ".join(plan.names)),
        ("target", plan.target.name if plan.target else "this machine"),
        ("python", f"{recipe.python.version} ({recipe.python.executable})"),
        ("toolchain", recipe.toolchain.description),
    ]
    for packages in recipe.toolchain.packages:
        state = "cached" if is_complete(packages.prefix) else "fetches"
        rows.append((state, f"{' '.join(packages.specs)} ({packages.subdir})"))
    rows += recipe.cuda.describe() if recipe.cuda else []
    rows.append(("kernels", f"of {len(recipe.ops)} ops" if recipe.ops else "all"))
    rows.append(("writes", f"{' and '.join(products)} to {out}"))
    rows += [("note", note) for p in plan.profiles if (note := p.notice or p.unavailable)]
    rows += [("setting", f"{name}={value}") for name, value in recipe.settings().items()]
    return "\n".join(f"{label:<10} {value}" for label, value in rows)


def with_current_tables(guide: str, catalog: Catalog) -> str:
    """Rewrite what stands between the guide's `generated` marks."""
    for kind, entries in (("Profile", catalog.profiles), ("Target", catalog.targets)):
        rows = [f"| {kind} | Meaning | Rules |", "| --- | --- | --- |"]
        rows += [
            f"| `{e.name}` | {e.description} | {_rules(catalog, e)} |" for e in entries.values()
        ]
        start = f"<!-- generated: {kind.lower()}s -->\n"
        before, after = re.split(f"{start}.*?(?=<!-- end -->)", guide, maxsplit=1, flags=re.DOTALL)
        guide = before + start + "\n".join(rows) + "\n" + after
    return guide


def _rules(catalog: Catalog, entry: Entry) -> str:
    rules = []
    conflicts = list(entry.conflicts)
    if isinstance(entry, Profile):
        if entry.default:
            rules.append("Default.")
        if entry.automatic:
            rules.append("Automatic, except when cross-compiling.")
        elif entry.group:
            rivals = [p for p in catalog.profiles.values() if p.group == entry.group]
            conflicts += [p.name for p in rivals if p is not entry and not p.automatic]
    if entry.includes:
        rules.append(f"Includes {_quoted(entry.includes)}.")
    if conflicts:
        rules.append(f"Not with {_quoted(conflicts)}.")
    return " ".join(rules)


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
