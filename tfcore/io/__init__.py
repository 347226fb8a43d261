"""Files on any filesystem, and decoding what is in them."""

from tfcore import _missing
from tfcore.io import gfile as gfile
from tfcore.io._contents import (
    matching_files as matching_files,
    read_file as read_file,
    write_file as write_file,
    write_graph as write_graph,
)

__getattr__ = _missing.module_getattr(__name__)
