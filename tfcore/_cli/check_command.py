"""`tfcore check`."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

from tfcore import _core
from tfcore._cli.common import EXIT_FINDING, EXIT_OK, count_of, print_json
from tfcore._cli.model import Model, Signature, add_model_arguments, open_model

SUMMARY = "list the ops and dtypes of a model that tfcore lacks, without running it"

# Something that a user may ask of a model. It adds what it needs to the requirements.
_Use = Callable[[_core.Requirements], None]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)


def _running(model: Model, signature: Signature) -> _Use:
    fed = [port.tensor for port in signature.inputs if not port.is_optional]
    return partial(model.add_run, signature=signature, fed=fed)


def _uses(model: Model, arguments: argparse.Namespace) -> tuple[dict[str, _Use], dict[str, _Use]]:
    """Those that decide the verdict, and others that are worth a mention."""

    def add_functions(requirements: _core.Requirements) -> None:
        for name in model.function_names():
            requirements.add_function(model.graph._core.library(), name)

    def add_all_nodes(requirements: _core.Requirements) -> None:
        requirements.add_graph(model.graph._core, [], [], range(len(model.nodes)))

    main: dict[str, _Use] = {"loading": model.add_loading}
    if arguments.signature or arguments.fetch:
        signature = model.choose_signature(arguments.signature, arguments.fetch)
        return main | {"the chosen outputs": _running(model, signature)}, {}
    if model.signatures:
        main |= {f"signature {k}": _running(model, s) for k, s in model.signatures.items()}
        return main, {"the saved functions": add_functions}
    if model.function_names():
        return main | {"the saved functions": add_functions}, {}
    main["the likely outputs"] = _running(model, model.guess_signature())
    return main, {"other nodes": add_all_nodes}


def _requirements(*uses: _Use) -> _core.Requirements:
    requirements = _core.Requirements()
    for use in uses:
        use(requirements)
    return requirements


def _missing(uses: dict[str, _Use]) -> dict[tuple[str, str], dict[str, Any]]:
    entries: dict[tuple[str, str], dict[str, Any]] = {}
    for label, use in uses.items():
        for op, reason, provider, node, count in _requirements(use).missing():
            new = {"op": op, "reason": reason, "provider": provider or None, "node": node}
            entry = entries.setdefault((op, reason), new | {"nodes": 0, "needed_by": []})
            entry["nodes"] = max(entry["nodes"], count)
            entry["needed_by"].append(label)
    return dict(sorted(entries.items()))


def _print_entries(heading: str, entries: list[dict[str, Any]]) -> None:
    if entries:
        print(heading)
    for entry in entries:
        source = f"; it comes from {entry['provider']}" if entry["provider"] else ""
        more = f" and {entry['nodes'] - 1} more" if entry["nodes"] > 1 else ""
        print(f"  {entry['op']}: {entry['reason']}{source}")
        print(f"    node '{entry['node']}'{more}, needed by {', '.join(entry['needed_by'])}")


def execute(arguments: argparse.Namespace) -> int:
    main, others = _uses(open_model(arguments), arguments)
    missing = _missing(main)
    report: dict[str, Any] = {
        "supported": not missing,
        "ops": _requirements(*main.values()).ops(),
        "missing": list(missing.values()),
        "missing_elsewhere": [e for key, e in _missing(others).items() if key not in missing],
    }
    if arguments.json:
        print_json(report)
    else:
        if not missing:
            print(f"tfcore can run the model, which needs {count_of(len(report['ops']), 'op')}.")
        _print_entries("The model needs ops that cannot run here:", report["missing"])
        _print_entries(
            "Parts that its outputs do not need lack these:", report["missing_elsewhere"]
        )
    return EXIT_FINDING if missing else EXIT_OK
