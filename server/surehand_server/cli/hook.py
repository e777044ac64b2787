"""`surehand hook`: run `check` after a coding agent's edit, and tell the agent what broke.

The event comes on standard input. Claude Code, VS Code Copilot and Codex all take the answer as
`additionalContext`. The exit status is always 0, so no failure here can block an agent.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from surehand.workspace.document import is_python
from surehand_server.cli.main import add_project_options

_MOST_FINDINGS = 8
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "path", "files")
_IN_A_PATCH = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$", re.MULTILINE)
# Copilot calls a hook after every tool, whatever the matcher says.
_ONLY_READS = re.compile(r"(?:copilot_)?(?:read|list|get|view|grep|glob|fetch)|.*search", re.I)
_SHELL = re.compile(r"bash|shell|terminal", re.IGNORECASE)


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="surehand hook", description=__doc__)
    add_project_options(parser, uses_model=False)
    parser.add_argument("--since", metavar="REV", help="compare with this revision (HEAD)")
    try:
        options = parser.parse_args(argv)
        if sys.stdin.isatty():
            parser.print_help()
            return 0
        event = json.loads(sys.stdin.buffer.read())
        with contextlib.redirect_stdout(sys.stderr):
            advice = _advice(event, options)
        if advice:
            answer = {"hookEventName": "PostToolUse", "additionalContext": advice}
            print(json.dumps({"hookSpecificOutput": answer}))
    except SystemExit:  # argparse has said why, and its status would block the agent
        pass
    except Exception as error:
        print(f"surehand hook checked nothing: {error}", file=sys.stderr)
    return 0


def _advice(event: dict[str, Any], options: argparse.Namespace) -> str:
    here, tool = Path(event.get("cwd") or "."), str(event.get("tool_name", ""))
    paths = list(_paths(event.get("tool_input")))
    folders = [(here / path).parent for path in paths if is_python(path)]
    folders += [here] if not paths and _SHELL.search(tool) else []
    if not folders or _ONLY_READS.match(tool):
        return ""
    from surehand_server.cli.root import find_root, project_around  # late, so silence is quick

    roots = (
        find_root(options.root) if options.root else project_around(f.resolve()) for f in folders
    )
    return "\n".join(line for root in dict.fromkeys(roots) for line in _broken(root, here, options))


def _paths(value: Any, is_path: bool = False) -> Iterator[str]:
    """Every file that a tool's input names, however deep, and also inside a patch."""
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _paths(each, key in _PATH_KEYS)
    elif isinstance(value, list):
        for each in value:
            yield from _paths(each, is_path)
    elif isinstance(value, str):
        yield from [value] if is_path else _IN_A_PATCH.findall(value)


def _broken(root: Path, here: Path, options: argparse.Namespace) -> Iterator[str]:
    from surehand.session import Session, View
    from surehand.workspace.control import Control
    from surehand_server.brevity import capped, finding_line
    from surehand_server.cli.job import user_settings
    from surehand_server.cli.root import find_scope

    session, arguments = Session(), {"since": options.since}
    view = View(root, user_settings(options), scope=find_scope(root, options.scope))
    outcome = session.run(view, "check", arguments, Control())
    if (wider := outcome.data.get("wider_root")) and not (options.root or options.scope):
        root = Path(wider)
        outcome = session.run(View(root, view.settings), "check", arguments, Control())
    if outcome.status != "answered":
        print(f"surehand hook checked nothing: {outcome.summary}", file=sys.stderr)
    if errors := tuple(each for each in outcome.findings if each.severity == "error"):
        where = "" if root == here.resolve() else f" in {root}"
        yield f"Surehand: the changes since {options.since or 'the last commit'} break code{where}."
        yield from map(
            finding_line, capped(replace(outcome, findings=errors))["findings"][:_MOST_FINDINGS]
        )
        if len(errors) > _MOST_FINDINGS:
            yield f"And {len(errors) - _MOST_FINDINGS:,} more, which `surehand check` lists."
        yield "Fix these, unless your next edits will."
