"""Check an installed CUDA wheel: it loads, and either has a GPU or says what is missing."""

from __future__ import annotations

import subprocess
import sys

_IMPORT = """
import tfcore as tf
[record] = [r for r in tf.plugins.status() if r.path.endswith("libtfcore_cuda.so")]
assert record.status == "loaded" and record.provides["device"] == ["GPU"], record
assert bool(record.reason) != bool(tf.config.list_physical_devices("GPU")), record
print(record.reason)
"""
_ASK = """
import tfcore as tf
tf.config.set_soft_device_placement(False)
try:
    with tf.device("GPU:0"):
        print(tf.zeros([2]).device)
except tf.errors.InvalidArgumentError as error:
    print(error)
"""


def output_of(code: str) -> str:
    command = [sys.executable, "-I", "-W", "error", "-c", code]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0 or result.stderr:
        sys.exit(f"exit status {result.returncode}, after printing: {result.stderr}")
    return result.stdout.strip()


def main() -> None:
    reason, answer = output_of(_IMPORT), output_of(_ASK)
    if (reason or "device:GPU:0") not in answer:
        sys.exit(f"a request for the GPU gives '{answer}', although the plugin says '{reason}'")
    print("the plugin loads quietly")
    print("a request for the GPU says what is missing" if reason else "it finds a GPU")


if __name__ == "__main__":
    main()
