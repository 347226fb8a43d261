"""A request for a build, turned into scikit-build-core's settings."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .cuda import CudaRecipe
from .model_ops import ops_for_models
from .profiles import Plan, resolve, split_names
from .project import ROOT, BuildError, say
from .pythons import Python, find_python
from .toolchains import Toolchain, toolchain_for


@dataclass(frozen=True)
class Recipe:
    plan: Plan
    python: Python
    toolchain: Toolchain
    models: Sequence[Path]
    ops: Sequence[str]  # empty in a full build
    cuda: CudaRecipe | None = None

    @classmethod
    def make(
        cls,
        configs: Iterable[str] = (),
        target: str | None = None,
        models: Sequence[Path] = (),
        python: str | None = None,
        cuda_toolkit: str | None = None,
        cuda_archs: str | None = None,
    ) -> Recipe:
        plan = resolve(split_names(configs), target)
        ops = ops_for_models(models) if models else []
        found = find_python(python)
        models = [model.absolute() for model in models]
        toolchain = toolchain_for(plan, found)
        if "cuda" not in plan.names and (cuda_toolkit or cuda_archs):
            raise BuildError("--cuda-toolkit and --cuda-archs need --config=cuda.")
        cuda = (
            CudaRecipe.make(toolchain, cuda_toolkit, cuda_archs) if "cuda" in plan.names else None
        )
        return cls(plan, found, toolchain, models, ops, cuda)

    @classmethod
    def from_environment(cls) -> Recipe:
        """Read the variables that stand in for the driver's options under pip."""
        models = os.environ.get("TFCORE_OPS_FROM", "").split(os.pathsep)
        return cls.make(
            [os.environ.get("TFCORE_CONFIG", "")],
            os.environ.get("TFCORE_TARGET"),
            [Path(model) for model in models if model],
        )

    @property
    def build_dir(self) -> Path:
        """One folder for each way of compiling. Profiles that only link differently share it."""
        parts = [self.python.tag, *([self.plan.target.name] if self.plan.target else [])]
        parts += [profile.name for profile in self.plan.profiles if profile.own_objects]
        return ROOT / "build" / "-".join(parts)

    def defines(self) -> dict[str, str]:
        defines = {
            # `cuda` has a wheel of its own, and leaves no trace in this one.
            "TFCORE_CONFIGS": ";".join(name for name in self.plan.names if name != "cuda"),
            "TFCORE_TARGET": self.plan.target.name if self.plan.target else "",
            "TFCORE_SELECTED_OPS": ";".join(self.ops),
            "TFCORE_PYTHON": "ON" if self.plan.gives_wheel else "OFF",
        }
        for entry in self.plan.entries:
            defines.update(entry.define)
        return defines | self.toolchain.defines()

    def settings(self) -> dict[str, str]:
        settings = {"build-dir": str(self.build_dir)}
        if platform := self.toolchain.platform_tag:
            settings["wheel.tags"] = f"{self.python.tag}-{self.python.tag}-{platform}"
        for profile in self.plan.profiles:
            settings.update(profile.settings)
        return settings | {f"cmake.define.{name}": value for name, value in self.defines().items()}

    def prepare(self) -> None:
        """Fetch the toolchain, or fail before anything compiles."""
        for profile in self.plan.profiles:
            if profile.unavailable:
                raise BuildError(f"cannot build `{profile.name}`: {profile.unavailable}")
            if profile.notice:
                say(f"note: {profile.notice}")
        if self.cuda:
            self.cuda.require_supported()
        self.toolchain.prepare()
