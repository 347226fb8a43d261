"""`tf.io.gfile`, under the names of TensorFlow 1."""

from tfcore import _missing
from tfcore.io import gfile as _gfile

GFile = FastGFile = Open = _gfile.GFile
Copy = _gfile.copy
DeleteRecursively = _gfile.rmtree
Exists = _gfile.exists
Glob = _gfile.glob
IsDirectory = _gfile.isdir
ListDirectory = _gfile.listdir
MakeDirs = _gfile.makedirs
MkDir = _gfile.mkdir
Remove = _gfile.remove
Rename = _gfile.rename
Stat = _gfile.stat
Walk = _gfile.walk

__getattr__ = _missing.module_getattr(__name__)
