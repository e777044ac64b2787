"""Each job as a tool: its schema, and the words that tell an agent when to use it."""

from __future__ import annotations

from typing import Any

from mcp import types

from surehand.jobs.registry import JOBS
from surehand.jobs.registry.spec import Job

BY_TOOL = {job.name.replace("-", "_"): job for job in JOBS.values()}
INSTRUCTIONS = """\
Surehand analyses and refactors this Python project. For a rename, a move or a change of \
parameters, call its tool instead of editing by hand: one call edits every file or none, and is \
checked first. After you edit Python yourself, call `check`. Paths are relative to the project's \
root. The status `question` or `refused` means that nothing was edited: call again with one of the \
answers' arguments, or do as the summary says."""

# When each tool beats working by hand. A job that is not listed has its help alone.
_ADVICE = {
    "check": "Call it after editing Python by hand, and before you say that you are done: it finds "
    "the callers, imports and templates that you missed in files that you did not open.",
    "rename": "Use it instead of search and replace: it follows imports, overrides, keywords and "
    "templates, and leaves alone other things of the same name.",
    "references": "Use it instead of grep: it lists the uses of this symbol, not of its word.",
    "move": "Use it instead of cut and paste: imports go along, and every importer is updated.",
    "signature": "Use it instead of editing callers one by one: it updates calls and overrides.",
    "extract": "Use it instead of rewriting the code: it works out parameters and results.",
    "inline": "Use it instead of substituting by hand: it keeps the order of evaluation.",
    "delete": "Use it instead of deleting by hand: it refuses while something uses the target.",
    "review": "Use it on code that you have not changed. After an edit, `check` is shorter.",
    "fix": "Use it instead of guessing at a misspelt name or a missing import.",
    "write-tests": "Use it instead of inventing expected values: it runs the code to get them.",
    "explain": "Use it instead of reasoning about a function's results: it runs the function.",
    "where": "Use it before adding a function, instead of listing and reading modules.",
    "brief": "Use it first in a project that is new to you, instead of reading many files.",
    "workflow": "Use it instead of writing the YAML from memory.",
    "do": "Prefer the specific tool if you know which it is.",
}
_LOCAL_MODEL = "It may ask the user's local model, so use it only if you would not write the code."
_TYPES: dict[str, dict[str, Any]] = {
    "text": {"type": "string"},
    "texts": {"type": "array", "items": {"type": "string"}},
    "flag": {"type": "boolean"},
    "number": {"type": "number"},
}
_DRY_RUN = {"type": "boolean", "description": "only show the edit; `apply` can then make it"}
_SCOPE = {"type": "string", "description": "read and write only in this folder"}


def tools() -> list[types.Tool]:
    proposal = {"proposal": {"type": "string", "description": "the id that the dry run gave"}}
    return [
        *(_of_job(name, job) for name, job in BY_TOOL.items()),
        _tool("apply", "Make the edit that a dry run showed.", proposal, ["proposal"], edits=True),
        _tool("undo", "Take back Surehand's last edit.", {"dryRun": _DRY_RUN}, [], edits=True),
    ]


def _of_job(name: str, job: Job) -> types.Tool:
    keys = {each.key: _TYPES[each.kind] | {"description": each.help} for each in job.parameters}
    keys |= {"dryRun": _DRY_RUN, "scope": _SCOPE} if job.edits else {"scope": _SCOPE}
    advice = _ADVICE.get(job.name, _LOCAL_MODEL if job.uses_model else "")
    required = [each.key for each in job.parameters if each.required]
    return _tool(name, f"{job.help} {advice}".strip(), keys, required, edits=job.edits)


def _tool(
    name: str, description: str, keys: dict[str, Any], required: list[str], *, edits: bool
) -> types.Tool:
    return types.Tool(
        name=name,
        description=description,
        input_schema={"type": "object", "properties": keys, "required": required},
        annotations=types.ToolAnnotations(read_only_hint=not edits, open_world_hint=False),
    )
