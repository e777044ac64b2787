"""Parse the command line, and hand over to a job or a tool."""

from __future__ import annotations

import argparse
import importlib
import io
import os
import sys
from pathlib import Path
from typing import Any

from surehand import __version__
from surehand.jobs.registry import JOBS
from surehand.jobs.registry.spec import Job, Parameter
from surehand.workspace.control import Cancelled
from surehand_server.cli.interrupts import interrupts
from surehand_server.memory import collect_rarely

_BROKEN_PIPE = 141  # what a shell reports for SIGPIPE

# Commands that are not jobs. Each module has `main(argv) -> int`, and is imported only when run.
TOOLS = {
    "server": ("surehand_server.lsp.main", "Start the language server."),
    "doctor": (
        "surehand_server.cli.doctor",
        "Check the interpreter, pytest, Ollama and the model.",
    ),
    "demo": ("surehand_eval.demo", "Watch the jobs run on sample projects."),
    "mcp": ("surehand_server.mcp.main", "Serve the jobs as tools to a coding agent."),
    "hook": ("surehand_server.cli.hook", "Tell a coding agent what its edit broke."),
    "undo": ("surehand_server.cli.undo", "Take back the last edit."),
    "scoreboard": ("surehand_eval.scoreboard.main", "Score any agent on the same jobs."),
    "campaign": ("surehand_eval.campaign.main", "Measure the repair cycle on a model."),
}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    collect_rarely()
    if argv[:1] == ["server"]:  # its streams and its signals are the protocol's affair
        return _run(argv)
    interrupts.listen()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
            # A Windows pipe would get the local code page, and a second CR in a diff's CRLF.
            if sys.platform == "win32" and not stream.isatty():
                stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        status = _run(argv)
        sys.stdout.flush()
    except (KeyboardInterrupt, Cancelled):
        print("Interrupted.", file=sys.stderr)
        return interrupts.exit_status
    except BrokenPipeError:  # the reader has seen enough, as `head` has
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    return status


def _run(argv: list[str]) -> int:
    if argv and argv[0] in TOOLS:
        status: int = importlib.import_module(TOOLS[argv[0]][0]).main(argv[1:])
        return status
    options = build_parser().parse_args(argv)

    from surehand_server.cli.job import run

    return run(JOBS[options.job], options)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="surehand", description="Python's daily jobs, on your machine, every edit checked."
    )
    parser.add_argument("--version", action="version", version=f"surehand {__version__}")
    commands = parser.add_subparsers(dest="job", metavar="COMMAND", required=True)
    for job in JOBS.values():
        _add_job(commands.add_parser(job.name, help=job.help, description=job.help), job)
    for name, (_, summary) in TOOLS.items():
        commands.add_parser(name, help=summary)
    return parser


def _add_job(parser: argparse.ArgumentParser, job: Job) -> None:
    for parameter in job.parameters:
        parser.add_argument(parameter.flag or parameter.name, **_declaration(parameter))
    parser.set_defaults(dry_run=False, format="text")
    if job.name in ("review", "check"):
        parser.add_argument("--format", choices=("text", "github"), help="github: annotations")
    if job.edits:
        parser.add_argument("--dry-run", action="store_true", help="show the edit, write nothing")
    add_project_options(parser, uses_model=job.uses_model)
    parser.add_argument("--json", action="store_true", help="print the outcome as JSON")


def add_project_options(parser: argparse.ArgumentParser, *, uses_model: bool) -> None:
    parser.add_argument("--root", type=Path, metavar="DIR", help="the project's folder")
    parser.add_argument("--scope", type=Path, metavar="DIR", help="read and write only in here")
    parser.add_argument("--python", help="the project's interpreter or environment")
    parser.add_argument("--model", help="the model" if uses_model else argparse.SUPPRESS)
    parser.add_argument(
        "--env", action="append", metavar="NAME[=VALUE]", help="a variable for the project's code"
    )


def _declaration(parameter: Parameter) -> dict[str, Any]:
    if parameter.kind == "flag":
        return {
            "dest": parameter.name,
            "help": parameter.help,
            "action": "store_const",
            "const": True,
        }
    declared: dict[str, Any] = {
        "help": parameter.help,
        "metavar": parameter.metavar or parameter.name.upper(),
        "type": float if parameter.kind == "number" else str,
    }
    many = parameter.kind == "texts"
    if parameter.flag:
        return declared | {"dest": parameter.name, "action": "append" if many else "store"}
    return declared | {"nargs": "*" if many else None if parameter.required else "?"}
