"""The checks that a build passes before it reports success."""

from __future__ import annotations

from pathlib import Path

from .commands import run
from .compiling import build_tools
from .environments import install_wheel
from .project import ROOT, BuildError, cache_dir, say
from .recipe import Recipe

_SCRIPTS = ROOT / "scripts"


def verify(recipe: Recipe, wheel: Path, scratch: Path) -> None:
    """Inspect the wheel, then run a model from it. Prints a line for each check."""
    options = [f"--forbid={path}" for path in (ROOT, cache_dir(), scratch)]
    preload = sanitizer_environment(recipe)
    if preload:
        options.append("--sanitized")
    command = [build_tools(recipe.python), _SCRIPTS / "check_wheel.py", wheel]
    say(run([*command, *options], f"{wheel.name} failed a check.").rstrip())
    if not recipe.plan.gives_wheel:
        say("skipped  running a model: the library runs only on its target")
        return

    emulated = recipe.toolchain.emulated_python()
    environment = install_wheel(wheel, scratch / "env", recipe.python, emulated=emulated)
    command = [environment.python, _SCRIPTS / "smoke_test.py", *recipe.models]
    where = "under qemu" if emulated else "in a new environment"
    said = run(command, f"a model does not run from {wheel.name}.", env=preload, cwd=scratch)
    for line in said.splitlines():
        say(f"checked  {line}, {where}")


def sanitizer_environment(recipe: Recipe) -> dict[str, str]:
    """Return the variables that let an ordinary Python load a sanitized wheel, if this is one."""
    name = next((profile.preload for profile in recipe.plan.profiles if profile.preload), None)
    if name is None:
        return {}

    def locate(*candidates: str) -> str:
        for file in candidates:
            command = [*recipe.toolchain.compiler(), f"-print-file-name={file}"]
            if (path := Path(run(command, "cannot run the compiler.").strip())).is_absolute():
                return str(path)
        raise BuildError(f"the compiler has no {candidates[0]}. Install it, or build with GCC.")

    # The runtime wraps C++'s throw, so it must find libstdc++ as it starts.
    libraries = [locate(f"lib{name}.so"), locate("libstdc++.so")]
    options = "detect_leaks=0:allocator_may_return_null=1"
    return {"LD_PRELOAD": " ".join(libraries), "ASAN_OPTIONS": options}
