"""`optimizers` and `initializers` under Keras's names. Keras itself is never imported."""

import sys

from tfcore import _missing, initializers as initializers, optimizers as optimizers

# These make `from tfcore.keras.optimizers import Adam` work too.
__path__: list[str] = []
for _module in (initializers, optimizers, optimizers.schedules):
    sys.modules[_module.__name__.replace("tfcore", __name__, 1)] = _module

__getattr__ = _missing.module_getattr(__name__)
