"""Working with GraphDefs."""

from tfcore import _missing
from tfcore._importer import import_graph_def as import_graph_def

__getattr__ = _missing.module_getattr(__name__)
