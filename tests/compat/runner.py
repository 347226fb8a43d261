"""Putting cases to both runtimes, and judging what comes back."""

import inspect
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import tfcore
from tests.compat import observe, schemas
from tests.compat.compare import compare_values, describe, find_contradiction, find_ignorance
from tests.compat.declare import CASES
from tests.compat.draw import COMMON, Draw
from tests.compat.mutate import hide, mutate
from tfcore import _core

_MUTANTS_PER_ROUND = 3
_GRAPHS_PER_ROUND = 2
_SCENARIO_ROUNDS = 4


def _brief(message):
    return " ".join(str(message).split())[-300:]


def _disagreement(ours, theirs, tolerance, view=None):
    """The kind of difference between two outcomes and a description of it, or None."""
    if ours.status in ("crashed", "hung"):
        return ours.status, ours.value
    if (ours.status, theirs.status) == ("refused", "ok"):
        return "stricter", f"TensorFlow accepts what we refuse with {_brief(ours.value)}"
    if (ours.status, theirs.status) == ("ok", "refused"):
        return "laxer", f"we accept what TensorFlow refuses with {_brief(theirs.value)}"
    if ours.status == theirs.status == "ok":
        fault = compare_values(ours.value, theirs.value, tolerance, view)
        return fault and ("other values", fault)
    return None


class Runner:
    def __init__(self, ours, oracle, seed, rounds):
        self._ours = ours
        self._oracle = oracle
        self._seed = seed
        self._rounds = rounds
        self.counts = Counter()

    def _kernel_dtypes(self, op):
        outcome = self._oracle.call(schemas.kernel_dtypes, op)
        return outcome.value if outcome.status == "ok" else {}

    def _judge(self, case, found, where, arguments=None, mutated=None):
        """Yields a failure unless there is no disagreement, or it is a declared one."""
        if not found:
            return
        kind, detail = found
        if any(known.excuses(kind, arguments, mutated) for known in case.differences):
            self.counts["declared differences"] += 1
        else:
            yield f"{kind}: {detail}\n      {where}"

    def check_registration(self, op, cases):
        """Yields the ways in which an op's schema and dtypes fall short of TensorFlow's."""
        if not cases:
            yield "no case covers this op"
        outcome = self._oracle.call(schemas.schema_differences, op, _core.op_def(op))
        for fault in outcome.value if outcome.status == "ok" else [outcome.value]:
            yield f"schema: {fault}"
        limits = [limit for device, limit in _core.op_kernels(op) if device == "CPU"]
        declared = [known for case in cases for known in case.differences]
        for attr, (names, is_listed) in self._kernel_dtypes(op).items():
            if not (is_listed and limits and all(attr in limit for limit in limits)):
                continue
            taken = {tfcore.as_dtype(number).name for limit in limits for number in limit[attr]}
            missing = [name for name in names if name in COMMON and name not in taken]
            if missing and not any(known.excuses("fewer dtypes") for known in declared):
                yield f"fewer dtypes: TensorFlow also takes {', '.join(missing)} for {attr}"

    def check_case(self, case):
        """Yields the failures of all its rounds."""
        dtypes = {
            op: {attr: names for attr, (names, _) in self._kernel_dtypes(op).items()}
            for op in case.ops
        }
        check_round = self._check_scenario if case.is_scenario else self._check_arguments
        rounds = case.rounds or (_SCENARIO_ROUNDS if case.is_scenario else self._rounds)
        round_, accepted = 0, False
        while round_ < rounds:
            theirs, period = yield from check_round(case, round_, dtypes)
            accepted |= theirs.status == "ok"
            rounds = max(rounds, period)
            round_ += 1
        if not accepted:
            yield f"TensorFlow accepted no round, so nothing was compared: {_brief(theirs.value)}"

    def _check_scenario(self, case, round_, dtypes):
        question = (CASES.index(case), self._seed, round_, dtypes)
        sources = [inspect.getsource(sys.modules[case.function.__module__])]
        sources.append(Path(inspect.getfile(Draw)).read_text())
        key = (sources, case.name, case.ops, *question[1:])
        theirs = self._oracle.call(observe.run_scenario, *question, key=key)
        ours = self._ours.call(observe.run_scenario, *question)
        period = theirs.value[1] if theirs.status == "ok" else 0
        ours, theirs = (
            side._replace(value=side.value[0]) if side.status == "ok" else side
            for side in (ours, theirs)
        )
        self.counts["scenario runs"] += 1
        yield from self._judge(case, _disagreement(ours, theirs, case.tolerance), f"round {round_}")
        if theirs.status == "ok" and not theirs.value:
            yield "the scenario returns nothing to compare"
        return theirs, period

    def _check_arguments(self, case, round_, dtypes):
        g = Draw(case.name, self._seed, round_, dtypes)
        arguments = case.function(g)
        theirs = yield from self._check_call(case, g, arguments)
        for _ in range(_MUTANTS_PER_ROUND):
            if mutant := mutate(g, arguments, case.fixed):
                yield from self._check_call(case, g, mutant[1], mutated=mutant[0])
        return theirs, g.period

    def _check_call(self, case, g, arguments, mutated=None):
        where = f"round {g.round}{f', mutated {mutated}' if mutated else ''}: {describe(arguments)}"
        theirs = self._oracle.call(observe.run_op, g.op, arguments)
        ours = self._ours.call(observe.run_op, g.op, arguments)
        self.counts["mutated calls" if mutated else "calls"] += 1
        self.counts["crashes of TensorFlow"] += theirs.status in ("crashed", "hung")
        view = case.view and (lambda arrays: case.view(SimpleNamespace(**arguments), arrays))
        found = _disagreement(ours, theirs, case.tolerance, view)
        if found and found[0] == "stricter" and mutated and self._no_graph_holds(g.op, arguments):
            found = None
        error = "".join(side.value for side in (ours, theirs) if side.status == "refused")
        yield from self._judge(case, found, where, {"error": error, **arguments}, mutated)
        for _ in range(1 if mutated else _GRAPHS_PER_ROUND):
            knowledge = hide(g, arguments)
            found = self._check_inference(g.op, arguments, knowledge, ours, compare=not mutated)
            known = f"{where}\n      knowing {knowledge}"
            hidden = {name for name, state in knowledge.items() if state != "value"}
            yield from self._judge(case, found, known, {**arguments, "hidden": hidden}, mutated)
        return theirs

    def _no_graph_holds(self, op, arguments):
        """Whether TensorFlow's shape function refuses arguments that its eager mode let through."""
        return self._oracle.call(observe.infer_shapes, op, arguments, {}).status == "refused"

    def _check_inference(self, op, arguments, knowledge, actual, compare):
        question = (observe.infer_shapes, op, arguments, knowledge)
        ours = self._ours.call(*question)
        self.counts["shape inferences"] += 1
        if ours.status in ("crashed", "hung"):
            return ours.status, f"in shape inference: {ours.value}"
        if actual.status != "ok":
            return None
        if ours.status != "ok":
            # A kernel may tolerate what no graph can hold, as long as TensorFlow's does too.
            if self._oracle.call(*question).status != "ok":
                return None
            return "wrong shape", f"inference refuses what the kernel runs: {_brief(ours.value)}"
        if fault := find_contradiction(ours.value, actual.value):
            return "wrong shape", fault
        if compare and (theirs := self._oracle.call(*question)).status == "ok":
            fault = find_ignorance(ours.value, theirs.value, actual.value)
            return fault and ("knows less", fault)
        return None
