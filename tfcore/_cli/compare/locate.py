"""Finds the first node whose values differ between the two runtimes."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from tfcore._cli.common import Array
from tfcore._cli.compare.inline import Inliner
from tfcore._cli.compare.runtimes import Runtimes
from tfcore._cli.difference import Tolerance, find_difference
from tfcore._cli.graph_walk import data_inputs, needed_nodes, node_of, nodes_in_v1_control_flow
from tfcore._cli.model import Model
from tfcore._graph import Graph
from tfcore._importer import import_serialized

_BRANCHES = ("If", "StatelessIf", "Case", "StatelessCase")
_LOOPS = ("While", "StatelessWhile")
# Expansion stops here, which also ends that of recursive functions.
_MOST_NODES = 20_000


class Parting(NamedTuple):
    node: str  # with the path of calls and iterations that leads to it
    op: str
    output: int
    function: str | None
    name_in_function: str | None
    is_random: bool
    difference: str


class Locator:
    """Works on a copy of the graph in which calls, branches taken and loops are laid out flat."""

    def __init__(
        self, model: Model, runtimes: Runtimes, fetches: list[str], fed: Collection[str]
    ) -> None:
        self._model = model
        self._runtimes = runtimes
        self._fetches = fetches
        self._fed = fed
        self._inliner = Inliner(model.graph_def())
        self._peeled: set[str] = set()

    def first_parting(self, tolerance: Tolerance) -> tuple[Parting | None, int]:
        """Also returns how many tensors agreed before it."""
        while self._expand_calls() or self._expand_control_flow():
            pass
        nodes = {node.name: node for node in self._visible_nodes()}
        tensors = self._comparable_tensors(list(nodes))
        path = self._save()
        theirs = self._runtimes.run_tensorflow(path, tensors)
        ours = self._runtimes.run_tfcore(path, tensors)
        for agreed, (tensor, actual, expected) in enumerate(
            zip(tensors, ours, theirs, strict=True)
        ):
            if difference := find_difference(actual, expected, tolerance):
                return self._describe(nodes[node_of(tensor)], tensor, difference), agreed
        return None, len(tensors)

    def _describe(self, node: Any, tensor: str, difference: str) -> Parting:
        function, name = self._inliner.origins.get(node.name, (None, None))
        is_random = node.op.startswith(("Random", "TruncatedNormal", "Multinomial"))
        output = int(tensor.partition(":")[2])
        return Parting(node.name, node.op, output, function, name, is_random, difference)

    def _needed_nodes(self) -> list[Any]:
        return needed_nodes(self._inliner.graph_def.node, self._fetches, self._fed)

    def _visible_nodes(self) -> list[Any]:
        nodes = self._needed_nodes()
        hidden = nodes_in_v1_control_flow(nodes)
        return [node for node in nodes if node.name not in hidden]

    def _room(self) -> int:
        return _MOST_NODES - len(self._inliner.origins)

    def _save(self) -> Path:
        return self._model.save_copy(self._inliner.graph_def, self._runtimes.folder)

    def _expand_calls(self) -> bool:
        calls = (
            list(filter(self._inliner.is_call, self._visible_nodes())) if self._room() > 0 else []
        )
        for node in calls:
            self._inliner.expand_call(node)
        return bool(calls)

    def _expand_control_flow(self) -> bool:
        """Runs tfcore to learn which branches are taken and how often loops turn."""
        nodes = [n for n in self._visible_nodes() if n.op in _BRANCHES or self._is_counted_loop(n)]
        if not nodes or self._room() <= 0:
            return False
        # A branch's first input selects it. A loop's first value counts its iterations.
        probes = [data_inputs(node)[0] for node in nodes]
        probes += [f"{node.name}:0" for node in nodes if node.op in _LOOPS]
        values = dict(zip(probes, self._runtimes.run_tfcore(self._save(), probes), strict=True))
        share = self._room() // len(nodes)
        for node in nodes:
            selector, *arguments = data_inputs(node)
            if node.op in _BRANCHES:
                self._inliner.replace_with_body(node, _branch(node, values[selector]), arguments)
                continue
            iterations = int(values[f"{node.name}:0"] - values[selector])
            size = len(self._inliner.functions[node.attr["body"].func.name].node_def)
            self._inliner.peel_loop(node, min(iterations, share // max(size, 1)))
            self._peeled.add(node.name)
        return True

    def _is_counted_loop(self, node: Any) -> bool:
        if node.op not in _LOOPS or node.name in self._peeled:
            return False
        parameters = self._inliner.functions[node.attr["body"].func.name].signature.input_arg
        return any("loop_counter" in parameter.name for parameter in parameters[:1])

    def _comparable_tensors(self, names: list[str]) -> list[str]:
        """In the nodes' order. Outputs that nothing uses are left out: some hold leftovers."""
        graph = Graph()
        import_serialized(graph, self._inliner.graph_def.SerializeToString())
        used = {*self._fetches, *(t for node in self._needed_nodes() for t in data_inputs(node))}
        return [
            output.name
            for name in names
            for output in graph.get_operation_by_name(name).outputs
            if output.name in used
            and output.name not in self._fed
            and output.op.type != "Const"
            and output.dtype.is_numpy_compatible
            and output.dtype is output.dtype.base_dtype
        ]


def _branch(node: Any, selector: Array) -> Any:
    if node.op.endswith("If"):
        is_true = bool(selector.size) if selector.ndim else bool(selector)
        return node.attr["then_branch" if is_true else "else_branch"].func
    branches = node.attr["branches"].list.func
    return branches[int(selector) if 0 <= selector < len(branches) else -1]
