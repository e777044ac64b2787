"""Write docs/reference.md from the registry of jobs."""

from __future__ import annotations

from pathlib import Path

from surehand.jobs.registry import JOBS
from surehand.jobs.registry.spec import Job, Parameter
from surehand_server.cli.main import TOOLS

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
INTRODUCTION = """\
# Reference

<!-- Written by tools/write_reference.py. -->

Each job is a subcommand and an LSP command. Required arguments are bold.
All jobs also take the [common options](settings.md#on-the-command-line),
or over LSP the [common keys](protocol.md#commands).
"""
TYPES = {"text": "string", "texts": "list of strings", "flag": "boolean", "number": "number"}
FROM_EDITOR = {"path": "`uri`", "position": "`uri` and `range`", "selection": "`range`"}


def page() -> str:
    tools = [f"| `surehand {name}` | {summary} |" for name, (_, summary) in TOOLS.items()]
    others = "\n".join(["## Other commands", "", "| Command | Does |", "|---|---|", *tools])
    return "\n".join([INTRODUCTION, *map(section, JOBS.values()), others, ""])


def section(job: Job) -> str:
    facts = [job.help, *["It may ask the model."] * job.uses_model, f"LSP: `{job.command}`."]
    facts += [f"Code action: `{job.action.kind}`."] if job.action else []
    lines = [f"## `surehand {job.name}`", "", " ".join(facts), ""]
    if job.parameters:
        lines += ["| Argument | LSP key | Type | Meaning |", "|---|---|---|---|"]
        lines += [*map(row, job.parameters), ""]
    return "\n".join(lines)


def row(parameter: Parameter) -> str:
    value = "" if parameter.kind == "flag" else parameter.metavar or parameter.name.upper()
    written = "`" + f"{parameter.flag or ''} {value}".strip() + "`"
    meaning = parameter.help
    if parameter.from_editor:
        meaning += f"; {FROM_EDITOR[parameter.from_editor]} can stand for it"
    argument = f"**{written}**" if parameter.required else written
    return f"| {argument} | `{parameter.key}` | {TYPES[parameter.kind]} | {meaning} |"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
