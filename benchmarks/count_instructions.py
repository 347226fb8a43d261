"""Counts the instructions of eager calls under valgrind, which a busy machine cannot disturb.

Usage: python benchmarks/count_instructions.py [STATEMENT...]
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

CALLS = 200
SETUP = """
import tfcore as tf
x, m, v = tf.ones([8]), tf.ones([4, 4]), tf.Variable(tf.ones([4, 4]))
f = tf.function(lambda x: x + 1)
def gradient():
    with tf.GradientTape() as tape:
        y = tf.reduce_sum(tf.nn.relu(m @ v + m))
    return tape.gradient(y, v)
"""
STATEMENTS = [
    "x + x",
    "x * 2.0",
    "tf.add(x, x)",
    "tf.exp(x)",
    "tf.matmul(m, m)",
    "tf.reshape(x, [2, 4])",
    "tf.reduce_sum(m, axis=1)",
    "tf.concat([x, x], 0)",
    "x[1]",
    "m @ v",
    "v.assign_add(m)",
    "f(x)",
    "gradient()",
]
# Callgrind writes its counts, and starts again, at each call of this function.
MARK = "getloadavg"


def count(statements: list[str]) -> list[int]:
    """Instructions a call, with the loop around it."""
    program = SETUP + "import os\n"
    for statement in statements:
        program += f"def run(n):\n    for _ in range(n): {statement}\n"
        program += f"run(20); os.{MARK}(); run({CALLS}); os.{MARK}()\n"
    with tempfile.TemporaryDirectory() as folder:
        tool = ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={folder}/out"]
        variables = {**os.environ, "TFCORE_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        command = [*tool, f"--dump-before={MARK}", sys.executable, "-c", program]
        subprocess.run(command, check=True, env=variables)
        dumps = [Path(folder, f"out.{2 * i + 2}").read_text() for i in range(len(statements))]
    return [int(re.findall(r"^summary: (\d+)", dump, re.MULTILINE)[0]) // CALLS for dump in dumps]


if __name__ == "__main__":
    chosen = sys.argv[1:] or STATEMENTS
    for statement, instructions in zip(chosen, count(chosen), strict=True):
        print(f"{instructions:9,}  {statement}")
