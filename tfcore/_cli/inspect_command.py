"""`tfcore inspect`."""

from __future__ import annotations

import argparse
import shlex
from typing import Any

from tfcore._cli.common import EXIT_OK, Port, count_of, print_json, print_table
from tfcore._cli.model import Model, SavedModel, Signature, add_model_arguments, open_model

SUMMARY = "show a model's signatures, or a frozen graph's likely inputs and outputs"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser, runs=False)


def _port_json(port: Port) -> dict[str, Any]:
    shape = None if port.dims is None else list(port.dims)
    return {"tensor": port.tensor, "dtype": port.dtype and port.dtype.name, "shape": shape}


def _signature_json(signature: Signature) -> dict[str, Any]:
    return {
        "inputs": {p.name: _port_json(p) | {"optional": p.is_optional} for p in signature.inputs},
        "outputs": {port.name: _port_json(port) for port in signature.outputs},
    }


def _print_signature(signature: Signature) -> None:
    rows = [
        ("input", p.name, f"{p} (optional)" if p.is_optional else str(p)) for p in signature.inputs
    ]
    print_table(rows + [("output", port.name, str(port)) for port in signature.outputs], indent=2)


def _report_saved_model(model: SavedModel, as_json: bool) -> None:
    version = model.stored.info.tensorflow_version
    if as_json:
        signatures = {key: _signature_json(value) for key, value in model.signatures.items()}
        print_json(
            {
                "format": "saved_model",
                "tensorflow_version": version,
                "tags": model.tags,
                "tag_sets": model.stored.all_tags,
                "signatures": signatures,
            }
        )
        return
    origin = f" from TensorFlow {version}" if version else ""
    print(f"SavedModel{origin}, with the tags {','.join(model.tags) or '(none)'}")
    for tags in model.stored.all_tags:
        if tags != model.tags:
            print(f"It has another MetaGraph: --tags {shlex.quote(','.join(tags))}")
    for key, signature in model.signatures.items():
        print(f"\nSignature {key}")
        _print_signature(signature)
    if not model.signatures:
        print("It has no signatures.")


def _report_graph(model: Model, as_json: bool) -> None:
    signature = model.guess_signature()
    if as_json:
        print_json({"format": "graph", "nodes": len(model.nodes), **_signature_json(signature)})
        return
    print(f"Graph of {count_of(len(model.nodes), 'node')}. Its likely inputs and outputs:")
    _print_signature(signature)


def execute(arguments: argparse.Namespace) -> int:
    model = open_model(arguments)
    if isinstance(model, SavedModel):
        _report_saved_model(model, arguments.json)
    else:
        _report_graph(model, arguments.json)
    return EXIT_OK
