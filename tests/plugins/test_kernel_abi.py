import csv
import ctypes
from pathlib import Path

import tfcore as tf

HERE = Path(__file__).parent


def test_the_probe_kernels(site):
    site.build(HERE / "probe_kernels.c", "probe")
    site.pytest(HERE / "probe_kernels.py")


def test_every_function_of_the_three_headers_is_declared_and_exported(shared):
    library = ctypes.CDLL(str(Path(tf.sysconfig.get_lib(), "libtfcore.so")))
    with open(shared / "abi" / "symbols.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for header in ("ops.h", "kernels.h", "kernels_experimental.h"):
        text = Path(tf.sysconfig.get_include(), "tensorflow", "c", header).read_text()
        names = {row["symbol"] for row in rows if row["header"] == header} - {"TF_InitKernel"}
        assert names
        assert [
            name for name in names if f" {name}(" not in text or not hasattr(library, name)
        ] == []
