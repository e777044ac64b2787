"""Write docs/reference.md from the registry of jobs."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from surehand.jobs.registry import JOBS
from surehand.jobs.registry.spec import Job, Parameter, camel_case
from surehand_server.cli.main import TOOLS

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
INTRODUCTION = """\
# Reference

<!-- Written by tools/write_reference.py. -->

Jobs also take the [common options](settings.md#on-the-command-line) or
[keys](protocol.md#commands). An argument's LSP key is its name in camel case, unless another is
given. `...` marks a list, a bare flag is a boolean, `SECONDS` is a number, and others are strings.
"""
FROM_EDITOR = {"path": "`uri`", "position": "`uri` and `range`", "selection": "`range`"}
USES = Counter(parameter for job in JOBS.values() for parameter in job.parameters)


def page() -> str:
    shared = [item(parameter) for parameter, count in USES.items() if count > 1]
    tools = [f"- `{name}`: {summary}" for name, (_, summary) in TOOLS.items()]
    sections = [
        INTRODUCTION,
        "\n".join(["Several jobs share these:", "", *shared, ""]),
        *map(section, JOBS.values()),
        "\n".join(["## Other commands", "", *tools, ""]),
    ]
    return "\n".join(sections)


def section(job: Job) -> str:
    """Return a job's entry. An option with a line of its own is left out of the heading."""
    usage = [
        written(each) if each.required else f"[{written(each)}]"
        for each in job.parameters
        if each.required or not each.flag or USES[each] > 1
    ]
    facts = [job.help, *["May ask the model."] * job.uses_model, f"LSP: `{job.command}`"]
    action = f", action `{job.action.kind}`" if job.action else ""
    own = "".join(f"{item(each)}\n" for each in job.parameters if USES[each] == 1)
    head = f"## `{' '.join([job.name, *usage])}`\n\n{' '.join(facts)}{action}.\n"
    return f"{head}\n{own}" if own else head


def written(parameter: Parameter) -> str:
    value = "" if parameter.kind == "flag" else parameter.metavar or parameter.name.upper()
    return f"{parameter.flag or ''} {value}".strip() + "..." * (parameter.kind == "texts")


def item(parameter: Parameter) -> str:
    name = (parameter.flag or parameter.metavar or parameter.name).lstrip("-").lower()
    notes = [f"`{parameter.key}`"] if parameter.key != camel_case(name) else []
    notes += [f"or {FROM_EDITOR[parameter.from_editor]}"] if parameter.from_editor else []
    note = f" ({', '.join(notes)})" if notes else ""
    return f"- `{written(parameter)}`{note}: {parameter.help}"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
