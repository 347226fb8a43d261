"""What ten sound plugins with cached verdicts add to `import tfcore`. It needs a C compiler."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tfcore import sysconfig

SOURCE = Path(__file__).parents[1] / "plugins" / "example_kernel" / "example_kernel.c"
# NumPy's import is left out, since it varies by more than the plugins cost.
TIMED = """
import numpy, time
start = time.perf_counter()
import tfcore
print(time.perf_counter() - start, sum(r.status == "loaded" for r in tfcore.plugins.status()))
"""
PLUGINS = 10
RUNS = 15


def build(folder: Path, link_flags: list[str]) -> None:
    folder.mkdir()
    for number in range(PLUGINS):
        text = SOURCE.read_text().replace("SoftShrink", f"SoftShrink{number}")
        command = ["cc", "-shared", "-fPIC", *sysconfig.get_compile_flags(), "-x", "c", "-"]
        command += ["-o", str(folder / f"lib{number}.so"), *link_flags]
        subprocess.run(command, input=text, text=True, check=True)


def milliseconds(folder: Path) -> float:
    env = {**os.environ, "TFCORE_PLUGIN_PATH": str(folder), "XDG_CACHE_HOME": str(folder.parent)}
    seconds, loaded = subprocess.check_output([sys.executable, "-c", TIMED], env=env).split()
    if int(loaded) != len(os.listdir(folder)):
        sys.exit(f"{int(loaded)} plugins loaded, which is not the number in {folder}")
    return 1000 * float(seconds)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        none, linked, copied = (Path(scratch, name) for name in ("none", "linked", "copied"))
        none.mkdir()
        build(linked, sysconfig.get_link_flags())
        build(copied, [])
        # The first round fills the cache.
        rounds = [[milliseconds(f) for f in (none, linked, copied)] for _ in range(RUNS + 1)][1:]
    base, direct, private = map(statistics.median, zip(*rounds, strict=True))
    print(f"no plugins: {base:.1f} ms beyond NumPy (medians of {RUNS})")
    print(f"{PLUGINS} linked against libtfcore: +{direct - base:.1f} ms")
    print(f"{PLUGINS} loaded from private copies: +{private - base:.1f} ms")


if __name__ == "__main__":
    main()
