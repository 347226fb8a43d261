"""Usage: conda_install.py SUBDIR PREFIX SPEC...

Installs packages of conda-forge on a machine without micromamba. Needs py-rattler.
"""

from __future__ import annotations

import asyncio
import sys

import rattler


async def install(subdir: str, prefix: str, *specs: str) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        platforms=[rattler.Subdir(subdir), "noarch"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, platform=rattler.Subdir(subdir), show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(install(*sys.argv[1:]))
    except Exception as error:
        sys.exit(str(error))
