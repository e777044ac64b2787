"""An outcome as an editor gets it: with places in its own units, and no command-line flags."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lsprotocol import types

from surehand.jobs.registry import JOBS
from surehand.jobs.registry.spec import Parameter
from surehand.workspace.outcome import Outcome
from surehand_server.lsp.editor import Editor

_SHOWN_LINES = 10
# A flag as our messages write it: in backticks, perhaps with a value, or bare after a space.
_FLAG = re.compile(r"`(--[a-z][a-z-]*)(?: ([^`]*))?`|(?<=\s)(--[a-z][a-z-]*)(?: [A-Z][A-Z:=]+)?")
_ABOUT_DOUBTS = re.compile(r"(?<=[.!?])\s(?:[^.\n]|\.\S)*--(?:also|skip)\b(?:[^.\n]|\.\S)*\.?")
# The flags that every job takes, and what stands for each in an editor.
_COMMON_FLAGS = {
    "--python": "the setting `python`",
    "--model": "the setting `model`",
    "--host": "the setting `host`",
    "--env": "the setting `env`",
    "--root": "the workspace folder",
    "--scope": "a smaller workspace folder",
    "--dry-run": "a preview",
}


@dataclass(frozen=True)
class Answer:
    outcome: Outcome
    root: Path | None = None
    scope: Path | None = None
    asked: str = ""  # the job that was run, which `do` may have handed on to another
    arguments: Mapping[str, Any] = field(default_factory=dict)


def as_json(
    editor: Editor, answer: Answer, edit: types.WorkspaceEdit | None = None
) -> dict[str, Any]:
    """Return the outcome's JSON, with the keys that only an editor needs."""
    outcome, root = answer.outcome, answer.root
    job = JOBS.get(outcome.job) or JOBS.get(answer.asked)
    return reworded(outcome).to_json() | {
        "root": root and editor.uri_of(root),
        "edit": edit,
        "command": job and job.command,
        "locations": [editor.location(root, each) for each in outcome.findings if root],
        "preview": bool(outcome.model_calls or outcome.is_preview or outcome.job == "repair"),
        "doubts": _doubts(outcome),
        "options": [each.key for each in _options(outcome) if answer.asked == outcome.job],
    }


def told(outcome: Outcome) -> str:
    """Return an outcome as one message, for an editor that shows nothing else of it."""
    outcome = reworded(outcome)
    places = [
        f"{each.path}:{each.line}: {each.message} | {each.source_line.strip()}"
        for each in outcome.findings[:_SHOWN_LINES]
    ]
    if more := len(outcome.findings[_SHOWN_LINES:]):
        places.append(f"and {more:,} more")
    choices = [f"- {each.label}: {each.reason}" for each in outcome.choices[:_SHOWN_LINES]]
    checks = ", ".join(check.name for check in outcome.checks) if outcome.proposal else ""
    unchecked = [f"Not checked: {each.name}: {each.reason}" for each in outcome.unchecked]
    summary = outcome.summary + (checks and f" Checked: {checks}.")
    return "\n".join([summary, *unchecked, *places, *choices])


def reworded(outcome: Outcome) -> Outcome:
    """Name each of the job's flags as the option or setting that an editor has for it."""
    names = _COMMON_FLAGS | {flag: f"the option `{p.key}`" for flag, p in _flags(outcome).items()}

    def named(match: re.Match[str]) -> str:
        name = names.get(match[1] or match[3])
        return match[0] if name is None else name + (f" ({match[2]})" if match[2] else "")

    def text(written: str) -> str:
        changed = _FLAG.sub(named, _ABOUT_DOUBTS.sub("", written))
        return re.sub(r"(^|[.!?]\s)the (?=option `|setting `)", r"\1The ", changed)

    return replace(
        outcome,
        summary=text(outcome.summary),
        choices=tuple(replace(each, reason=text(each.reason)) for each in outcome.choices),
        checks=tuple(replace(each, detail=text(each.detail)) for each in outcome.checks),
        unchecked=tuple(replace(each, reason=text(each.reason)) for each in outcome.unchecked),
    )


def _flags(outcome: Outcome) -> dict[str, Parameter]:
    job = JOBS.get(outcome.job)
    return {each.flag: each for each in job.parameters if each.flag} if job else {}


def _options(outcome: Outcome) -> list[Parameter]:
    """Return the options that a job which stopped suggests, so that a client can offer each."""
    if outcome.status not in ("refused", "question", "failed"):
        return []
    said = _ABOUT_DOUBTS.sub("", outcome.summary)
    written = {match[1] or match[3] for match in _FLAG.finditer(said)}
    return [each for flag, each in _flags(outcome).items() if flag in written]


def _doubts(outcome: Outcome) -> dict[str, Any] | None:
    """Return one row for each place in doubt, and the arguments that settle none of them yet.

    A client adds each row's `place` to `also` or to `skip`, and runs the job again.
    """
    if not outcome.choices or "skip" not in (first := outcome.choices[0].arguments):
        return None
    lists = {key: list(first[key]) for key in ("also", "skip") if key in first}
    rows: dict[str, dict[str, Any]] = {}
    for index, each in enumerate(outcome.findings):
        for place in (f"{each.path}:{each.line}:{each.column}", f"{each.path}:{each.line}"):
            if each.code.endswith("doubt") and any(place in named for named in lists.values()):
                editable = place in lists.get("also", ())
                rows.setdefault(place, {"finding": index, "place": place, "editable": editable})
                break
    earlier = {key: [each for each in named if each not in rows] for key, named in lists.items()}
    return {"rows": list(rows.values()), "arguments": {**first, **earlier}} if rows else None
