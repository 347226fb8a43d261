"""Following edges between nodes, which are `NodeDef` messages or the `Node`s defined here."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from tfcore._graph import Graph

# Nodes that enter or leave a V1 loop or branch, and by how much that changes the nesting.
_NESTING = {"Enter": 1, "Exit": -1, "Switch": 1, "Merge": -1}
_DEEPEST_NESTING = 100


class Node(NamedTuple):
    name: str
    op: str
    input: list[str]


def nodes_of(graph: Graph) -> list[Node]:
    """Needs no protobuf package, and copies no weights."""
    labels = [graph._core.node_labels(node_id) for node_id in range(graph._core.num_nodes())]
    nodes = []
    for node_id, (name, op, _) in enumerate(labels):
        data, control = graph._core.node_inputs(node_id)
        inputs = [f"{labels[source][0]}:{index}" for source, index in data]
        nodes.append(Node(name, op, inputs + [f"^{labels[source][0]}" for source in control]))
    return nodes


def node_of(reference: str) -> str:
    """The node in "node", "node:1" or "^node"."""
    return reference.removeprefix("^").partition(":")[0]


def tensor_of(reference: str) -> str:
    return reference if ":" in reference else reference + ":0"


def data_inputs(node: Any) -> list[str]:
    return [tensor_of(name) for name in node.input if not name.startswith("^")]


def needed_nodes(nodes: Iterable[Any], fetches: Iterable[str], fed: Collection[str]) -> list[Any]:
    """The nodes that the fetches depend on, each after its inputs as far as loops allow."""
    by_name = {node.name: node for node in nodes}

    def sources(references: Iterable[str]) -> list[str]:
        # Depending on a fed placeholder for control does not need it to run.
        unfed = [r for r in references if tensor_of(r.removeprefix("^")) not in fed]
        return [node_of(reference) for reference in reversed(unfed)]

    ordered, seen = [], set()
    stack = [(name, False) for name in sources(fetches)]
    while stack:
        name, is_finished = stack.pop()
        if is_finished:
            ordered.append(by_name[name])
        elif name not in seen and name in by_name:
            seen.add(name)
            stack.append((name, True))
            stack.extend((source, False) for source in sources(by_name[name].input))
    return ordered


def nodes_in_v1_control_flow(nodes: list[Any]) -> set[str]:
    """Those within a loop or a branch, which have no single value to fetch."""
    ops = {node.name: node.op.removeprefix("Ref") for node in nodes}
    consumers = defaultdict(list)
    steps = {}
    for node in nodes:
        sources = [node_of(reference) for reference in node.input]
        for source in sources:
            consumers[source].append(node.name)
        # A loop's own Merge and Switch stay at the depth that its Enter set.
        is_loop_part = any(ops.get(source) in ("NextIteration", "LoopCond") for source in sources)
        steps[node.name] = 0 if is_loop_part else _NESTING.get(ops[node.name], 0)

    depths = {name: step for name, step in steps.items() if step > 0}
    pending = list(depths)
    while pending:
        name = pending.pop()
        for consumer in consumers[name]:
            depth = min(depths[name] + steps[consumer], _DEEPEST_NESTING)
            if depth > depths.get(consumer, 0):
                depths[consumer] = depth
                pending.append(consumer)
    return set(depths)
