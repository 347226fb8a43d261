"""The `tfcore` command. docs/cli.md describes it."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence

import tfcore
from tfcore._cli import (
    bench_command,
    check_command,
    compare_command,
    config_command,
    info_command,
    inspect_command,
    plugin_command,
    plugins_command,
    profile_command,
    run_command,
)
from tfcore._cli.common import EXIT_ERROR, UserError

_COMMANDS = {
    "inspect": inspect_command,
    "run": run_command,
    "check": check_command,
    "compare": compare_command,
    "bench": bench_command,
    "profile": profile_command,
    "info": info_command,
    "config": config_command,
    "plugins": plugins_command,
    "plugin": plugin_command,
}
# What a shell reports for a process that SIGINT or SIGPIPE ended.
_EXIT_INTERRUPTED = 130
_EXIT_BROKEN_PIPE = 141


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tfcore", description="Run TensorFlow models.")
    parser.add_argument("--version", action="version", version=f"tfcore {tfcore.__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, module in _COMMANDS.items():
        # An abbreviation that works today could become ambiguous when an option is added.
        command = commands.add_parser(
            name, help=module.SUMMARY, description=module.SUMMARY, allow_abbrev=False
        )
        module.add_arguments(command)
        command.add_argument("--json", action="store_true", help="print the result as JSON")
        command.set_defaults(execute=module.execute)
    return parser


def _explain(error: Exception) -> str:
    if isinstance(error, UserError | tfcore.errors.OpError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError):
        return "out of memory."
    return f"{type(error).__name__}: {error} (TFCORE_TRACEBACK=1 shows where this happened)"


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command, and returns the exit status."""
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status: int = arguments.execute(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("tfcore: interrupted.", file=sys.stderr)
        return _EXIT_INTERRUPTED
    except BrokenPipeError:
        # Python flushes stdout once more at exit, and would report that failure too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _EXIT_BROKEN_PIPE
    except Exception as error:
        if os.environ.get("TFCORE_TRACEBACK") == "1":
            raise
        print(f"tfcore: {_explain(error)}", file=sys.stderr)
        return EXIT_ERROR
    return status
