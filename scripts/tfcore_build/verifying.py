"""The checks that a build passes before it reports success."""

from __future__ import annotations

from pathlib import Path

from .commands import run
from .compiling import build_tools
from .environments import Environment, add_wheel, install_wheel
from .project import ROOT, BuildError, cache_dir, say
from .recipe import Recipe

_SCRIPTS = ROOT / "scripts"


def _inspect(recipe: Recipe, wheel: Path, scratch: Path, *options: str) -> None:
    # GCC's AddressSanitizer records each source's full path, whatever -ffile-prefix-map says.
    checkout = [] if "asan" in recipe.plan.names else [ROOT]
    forbidden = [f"--forbid={path}" for path in (*checkout, cache_dir(), scratch)]
    command = [build_tools(recipe.python), _SCRIPTS / "check_wheel.py", wheel]
    say(run([*command, *forbidden, *options], f"{wheel.name} failed a check.").rstrip())


def verify(recipe: Recipe, wheel: Path, scratch: Path) -> Environment | None:
    """Inspect the wheel, then run a model from it, and return where. Prints each check."""
    preload = sanitizer_environment(recipe)
    _inspect(recipe, wheel, scratch, *["--sanitized"] * bool(preload))
    if not recipe.plan.gives_wheel:
        say("skipped  running a model: the library runs only on its target")
        return None

    emulated = recipe.toolchain.emulated_python()
    environment = install_wheel(wheel, scratch / "env", recipe.python, emulated=emulated)
    command = [environment.python, _SCRIPTS / "smoke_test.py", *recipe.models]
    where = "under qemu" if emulated else "in a new environment"
    said = run(command, f"a model does not run from {wheel.name}.", env=preload, cwd=scratch)
    for line in said.splitlines():
        say(f"checked  {line}, {where}")
    return environment


def verify_cuda(recipe: Recipe, wheel: Path, environment: Environment, scratch: Path) -> None:
    """Inspect the backend's wheel, and add it to the CPU wheel's environment.

    NVIDIA's libraries are left out, as they would take gigabytes.
    """
    _inspect(recipe, wheel, scratch, *["--no-nccl"] * ("nonccl" in recipe.plan.names))
    add_wheel(environment, wheel, recipe.python)
    failure = f"tfcore does not work with {wheel.name}."
    for script in ([_SCRIPTS / "cuda_smoke_test.py"], [_SCRIPTS / "smoke_test.py", *recipe.models]):
        command = [environment.python, *script]
        for line in run(
            command, failure, env=sanitizer_environment(recipe), cwd=scratch
        ).splitlines():
            say(f"checked  {line}, with the CUDA wheel")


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
    suppressions = Path(__file__).with_name("tsan.supp")
    return {
        "LD_PRELOAD": " ".join(libraries),
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1",
        # By default it kills a forked child that starts a thread. And GCC 12's guesses the size
        # of a library's thread-local storage from its address, and now and then dies of the guess.
        "TSAN_OPTIONS": f'die_after_fork=0:intercept_tls_get_addr=0:suppressions="{suppressions}"',
    }
