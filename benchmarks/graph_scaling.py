"""Time and memory to import a graph and get its first answer, from 10,000 to 100,000 nodes.

Each figure comes from a process of its own, and is CPU time or growth of the peak resident set.
Exits with 1 if the cost of a node more than doubles. Arguments choose among the kinds of graph.
"""

from __future__ import annotations

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import tfcore as tf

SIZES = (10_000, 100_000)
WIDTH = 8


class Builder:
    """Writes a GraphDef directly, which is much quicker than calling ops."""

    def __init__(self) -> None:
        self.graph_def = tf.compat.v1.GraphDef()
        self.graph_def.node.add(name="x", op="Placeholder").attr["dtype"].type = 1

    def add(self, op: str, *inputs: str) -> Any:
        node = self.graph_def.node.add(name=f"n{len(self.graph_def.node)}", op=op, input=inputs)
        node.attr["dtype" if op == "Const" else "T"].type = 1
        return node

    def apply(self, op: str, *inputs: str) -> str:
        return str(self.add(op, *inputs).name)

    def constant(self, *shape: int) -> str:
        node = self.add("Const")
        values = np.full(shape, 1 / WIDTH + len(self.graph_def.node) * 1e-7, np.float32)
        node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(values))
        return str(node.name)


def elementwise(graph: Builder, nodes: int) -> str:
    last = "x"
    for _ in range(nodes // 4):
        last = graph.apply(
            "Tanh", graph.apply("AddV2", graph.apply("Mul", last, graph.constant()), "x")
        )
    return last


def dense_layers(graph: Builder, nodes: int) -> str:
    last = "x"
    for _ in range(nodes // 5):
        product = graph.apply("MatMul", last, graph.constant(WIDTH, WIDTH))
        last = graph.apply("Tanh", graph.apply("BiasAdd", product, graph.constant(WIDTH)))
    return last


def wide_sum(graph: Builder, nodes: int) -> str:
    terms = [
        graph.apply("Sin", graph.apply("Mul", "x", graph.constant())) for _ in range(nodes // 3)
    ]
    total = graph.add("AddN", *terms)
    total.attr["N"].i = len(terms)
    return str(total.name)


def branches(graph: Builder, nodes: int) -> str:
    predicate = graph.graph_def.node.add(name="taken", op="Placeholder")
    predicate.attr["dtype"].type = tf.bool.as_datatype_enum
    last = "x"
    for _ in range(nodes // 4):
        switch = graph.apply("Switch", last, "taken")
        merge = graph.add("Merge", graph.apply("Sin", switch), graph.apply("Cos", f"{switch}:1"))
        merge.attr["N"].i = 2
        last = merge.name
    return last


KINDS: dict[str, Callable[[Builder, int], str]] = {
    kind.__name__: kind for kind in (elementwise, dense_layers, wide_sum, branches)
}


def peak_bytes() -> int:
    status = Path("/proc/self/status")
    if status.exists():  # Linux's getrusage would count the peak of the parent too.
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def measure(path: Path, fetch: str) -> None:
    graph_def, session = tf.compat.v1.GraphDef(), tf.compat.v1.Session(graph=tf.Graph())
    start, memory = time.process_time(), peak_bytes()
    graph_def.ParseFromString(path.read_bytes())
    feeds: dict[str, Any] = {"x:0": np.ones((2, WIDTH), np.float32)}
    if graph_def.node[1].name == "taken":
        feeds["taken:0"] = True
    with session.graph.as_default():
        tf.import_graph_def(graph_def, name="")
    session.run(f"{fetch}:0", feeds)
    print(time.process_time() - start, peak_bytes() - memory)


def cost_of(kind: str, nodes: int) -> list[float]:
    graph = Builder()
    fetch = KINDS[kind](graph, nodes)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.pb")
        path.write_bytes(graph.graph_def.SerializeToString())
        command = [sys.executable, __file__, "--measure", str(path), fetch]
        return [float(word) for word in subprocess.check_output(command, text=True).split()]


def main(kinds: list[str]) -> int:
    if unknown := set(kinds) - set(KINDS):
        sys.exit(f"There is no graph called {min(unknown)}. Choose from {', '.join(KINDS)}.")
    print(f"{'graph':14}{'nodes':>8}{'seconds':>9}{'MiB':>7}{'µs/node':>9}{'KiB/node':>10}")
    is_linear = True
    for kind in kinds or KINDS:
        per_node = []
        for nodes in SIZES:
            seconds, memory = cost_of(kind, nodes)
            per_node.append((seconds / nodes * 1e6, memory / nodes / 1024))
            totals = f"{kind:14}{nodes:8}{seconds:9.2f}{memory / 2**20:7.0f}"
            print(f"{totals}{per_node[-1][0]:9.1f}{per_node[-1][1]:10.2f}", flush=True)
        is_linear &= all(large <= 2 * small for small, large in zip(*per_node, strict=True))
    return int(not is_linear)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(Path(sys.argv[2]), sys.argv[3])
    else:
        sys.exit(main(sys.argv[1:]))
