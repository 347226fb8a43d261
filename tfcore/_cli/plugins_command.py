"""`tfcore plugins`."""

from __future__ import annotations

import argparse

from tfcore import _plugins, plugins
from tfcore._cli.common import EXIT_OK, print_json, print_table

SUMMARY = "list the plugins found, with what each provides or why it was skipped"

_NAMES_SHOWN = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none of its own."""


def print_record(record: plugins.Record) -> None:
    print(f"{record.status:8}  {record.path}")
    rows = [(f"{field}:", record[field]) for field in ("reason", "remedy") if record[field]]
    for kind, names in record.provides.items():
        more = f"; and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
        rows.append((f"{kind}:", "; ".join(names[:_NAMES_SHOWN]) + more))
    print_table(rows, indent=10)


def execute(arguments: argparse.Namespace) -> int:
    _plugins.load_all(report=False)
    records = plugins.status()
    if arguments.json:
        print_json(records)
    elif not records:
        print("No plugins found. They go in a folder named tfcore-plugins, in site-packages.")
    else:
        for record in records:
            print_record(record)
    return EXIT_OK
