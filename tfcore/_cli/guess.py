"""The likely inputs and outputs of a graph that has no signatures."""

from __future__ import annotations

import re

from tfcore._cli.graph_walk import Node, needed_nodes, node_of, nodes_in_v1_control_flow
from tfcore._graph import Graph

PLACEHOLDERS = ("Placeholder", "PlaceholderV2", "PlaceholderWithDefault")

# What is left in a graph from initialising, training, saving and logging.
_HOUSEKEEPING_OP = re.compile(
    r"Assign.*|.*Apply[A-Z].*|Scatter(Nd)?(Update|Add|Sub)|Var(iable|iableV2|HandleOp|IsInitializedOp)"
    r"|IsVariableInitialized|.*Summary(V2)?|Restore(V2)?"
)
_HOUSEKEEPING_SCOPE = re.compile(r"(.*/)?(save|gradients|report_uninitialized_\w+?)(_\d+)?/")
_WITH_BY_PRODUCTS = ("FusedBatchNorm", "Merge")
_LOOP_RESULTS = ("Exit", "RefExit")


def likely_inputs(nodes: list[Node]) -> list[str]:
    return [n.name for n in nodes if n.op in PLACEHOLDERS and not _HOUSEKEEPING_SCOPE.match(n.name)]


def likely_outputs(graph: Graph, nodes: list[Node]) -> list[str]:
    """The outputs of the nodes that nothing uses, except for housekeeping."""
    hidden = nodes_in_v1_control_flow(nodes)
    working = [n for n in nodes if n.name not in hidden and not _is_housekeeping(n)]
    with_values = [node for node in working if _has_value(graph, node)]
    # A summary may log an output, and a NoOp may group it, without making it any less of one.
    users = [n for n in nodes if _is_update(n) or not (_is_housekeeping(n) or n.op == "NoOp")]
    used = {node_of(name) for node in users for name in node.input}
    ends = [node for node in with_values if node.name not in used]

    fed = _depending_on(set(likely_inputs(nodes)), nodes)
    for is_better in (
        lambda node: node.op not in PLACEHOLDERS,
        lambda node: node.name in fed,
        lambda node: node.op not in _LOOP_RESULTS,
    ):
        ends = list(filter(is_better, ends)) or ends
    return [tensor for node in ends for tensor in _results_of(graph, node)]


def _results_of(graph: Graph, node: Node) -> list[str]:
    outputs = [output.name for output in graph.get_operation_by_name(node.name).outputs]
    return outputs[:1] if node.op.startswith(_WITH_BY_PRODUCTS) else outputs


def _is_update(node: Node) -> bool:
    return node.op.startswith("Assign") or "Apply" in node.op


def _is_housekeeping(node: Node) -> bool:
    return bool(_HOUSEKEEPING_OP.fullmatch(node.op) or _HOUSEKEEPING_SCOPE.match(node.name))


def _has_value(graph: Graph, node: Node) -> bool:
    try:
        graph.get_tensor_by_name(f"{node.name}:0")
    except KeyError:
        return False
    return True


def _depending_on(sources: set[str], nodes: list[Node]) -> set[str]:
    reached = set(sources)
    for node in needed_nodes(nodes, [node.name for node in nodes], ()):
        if any(node_of(name) in reached for name in node.input):
            reached.add(node.name)
    return reached
