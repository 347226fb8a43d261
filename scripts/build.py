"""Build and check tfcore's wheel. `nox -s build -- ...` runs this; see docs/building.md."""

import sys

from tfcore_build.cli import main

if __name__ == "__main__":
    sys.exit(main())
