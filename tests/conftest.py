import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# For `from tests import ...`. It goes last, so that an installed tfcore wins over the checkout's.
sys.path.append(str(ROOT))

# These need TensorFlow, so they run only when named, as `nox -s compat` does.
collect_ignore = ["oracle"]


@pytest.fixture(scope="session")
def shared():
    """The folder of cases that is kept beside the checkout, since it holds others' files."""
    folder = Path(os.environ.get("TFCORE_SHARED", ROOT.parent / "shared")).absolute()
    if not folder.is_dir():
        pytest.skip(f"there is no {folder}")
    return folder
