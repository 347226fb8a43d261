import sys
from pathlib import Path

# For `from tests import ...`. It goes last, so that an installed tfcore wins over the checkout's.
sys.path.append(str(Path(__file__).parents[1]))
