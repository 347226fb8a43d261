"""Times processes that only import NumPy or tfcore, in turns. Exits with 1 past the budget."""

import statistics
import subprocess
import sys
import time

RUNS = 60
BUDGET = 1.3


def milliseconds(module: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-I", "-c", f"import {module}"], check=True)
    return 1000 * (time.perf_counter() - start)


def main() -> int:
    rounds = [(milliseconds("numpy"), milliseconds("tfcore")) for _ in range(RUNS)]
    numpy, tfcore = map(statistics.median, zip(*rounds, strict=True))
    print(f"NumPy {numpy:.0f} ms, tfcore {tfcore:.0f} ms: {tfcore / numpy:.2f} times")
    return int(tfcore > BUDGET * numpy)


if __name__ == "__main__":
    sys.exit(main())
