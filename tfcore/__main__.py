"""`python -m tfcore`."""

import sys

from tfcore._cli import main

if __name__ == "__main__":
    sys.exit(main())
