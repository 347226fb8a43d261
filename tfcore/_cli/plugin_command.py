"""`tfcore plugin new` and `tfcore plugin check`."""

from __future__ import annotations

import argparse
import os
import shlex
import textwrap
from pathlib import Path

from tfcore import _plugins
from tfcore._cli.common import EXIT_FINDING, EXIT_OK, UserError, note, print_json
from tfcore._cli.plugins_command import print_record
from tfcore._plugins import _loader, _project
from tfcore._plugins._plugin import Plugin, try_afresh
from tfcore._plugins._records import NotOurs, PluginError, Record, new_record
from tfcore._plugins._verdicts import UNTRIED

SUMMARY = "start a plugin project, or diagnose a plugin"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)

    def add_action(name: str, summary: str) -> argparse.ArgumentParser:
        action = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        action.add_argument(
            "--json",
            action="store_true",
            default=argparse.SUPPRESS,
            help="print the result as JSON",
        )
        action.set_defaults(action=name)
        return action

    new = add_action("new", "write a project that `pip install` turns into a working plugin")
    new.add_argument("name", metavar="NAME", type=Path, help="the project's name and new folder")
    new.add_argument("--kind", choices=_project.KINDS, default="kernel", help="default: kernel")
    check = add_action("check", "try a plugin in a child process, and renew its cached verdict")
    check.add_argument("file", metavar="FILE", help="a shared library, or a Python plugin")


def _new(arguments: argparse.Namespace) -> int:
    try:
        files = _project.write_project(arguments.name, arguments.kind)
    except ValueError as error:
        raise UserError(str(error)) from error
    if arguments.json:
        print_json({"path": str(arguments.name), "files": list(map(str, files))})
    else:
        print(f"Wrote the {arguments.kind} plugin {arguments.name}. To build, install and test it:")
        print(f"  cd {shlex.quote(str(arguments.name))} && pip install . pytest && pytest")
    return EXIT_OK


def _diagnose(path: str) -> tuple[Record, bytes]:
    """Returns the file's record, and what it printed in its trial."""
    try:
        plugin = Plugin(path, is_meant=True)
    except NotOurs as error:
        return new_record(path, "ignored", str(error)), b""
    except PluginError as error:
        return new_record(path, "failed", error.reason, error.remedy), b""
    if plugin.is_python:  # It may use the ops of libraries.
        _plugins.load_all(report=False, only_libraries=True)
    try_afresh([plugin])
    if plugin.outcome == UNTRIED:
        raise UserError("no child process could be started to try the plugin in.")
    if failure := plugin.failure:
        return new_record(path, "failed", failure.reason, failure.remedy), plugin.output

    # Sound by itself, it may still clash with another, or lie where anyone may write.
    _plugins.load_all(report=False)
    found = _loader.records.get(_loader.key_of(path))
    if found and found.status == "failed":
        return found, plugin.output
    try:
        if not found:
            _loader.require_no_clash(plugin)
    except PluginError as error:
        note(f"if it is installed as well, {error.reason}.")
    return new_record(path, "ok", items=plugin.items), plugin.output


def _check(arguments: argparse.Namespace) -> int:
    if not os.path.lexists(arguments.file):
        raise UserError(f"{arguments.file} does not exist.")
    record, output = _diagnose(os.path.abspath(arguments.file))
    text = output.decode(errors="replace")
    if arguments.json:
        print_json({**record, "output": text})
    else:
        print_record(record)
        if text.strip():
            print("It printed:", textwrap.indent(text.rstrip(), "  "), sep="\n")
    return EXIT_OK if record.status == "ok" else EXIT_FINDING


def execute(arguments: argparse.Namespace) -> int:
    return _new(arguments) if arguments.action == "new" else _check(arguments)
