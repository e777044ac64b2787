"""An outcome, in its JSON form, as a person reads it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from rich.cells import cell_len

from surehand_server.cli.terminal import Terminal

Report = Mapping[str, Any]

_SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}
_STATUS_STYLES = {"changed": "green", "question": "yellow", "refused": "yellow", "failed": "red"}
_QUOTED_CHARACTERS = 160  # of a generated line, quote only the part around the fault


def show(
    terminal: Terminal,
    report: Report,
    root: Path | None = None,
    command_for: Callable[[Mapping[str, Any]], str] | None = None,
) -> None:
    """With a `root`, findings are named from the working directory, so that they can be opened."""
    if report["diff"]:
        show_diff(terminal, report["diff"])
        terminal.line()
    for finding in report["findings"]:
        path = _from_here(root / finding["path"]) if root else finding["path"]
        _show_finding(terminal, finding, path)
    for check in report["checks"]:
        terminal.verdict(check["passed"], check["name"], check["detail"])
    for each in (unchecked := report.get("unchecked", ())):  # older stored outcomes have none
        terminal.unchecked(each["name"], each["reason"])
    if report["checks"] or unchecked:
        terminal.line()
    terminal.line((report["summary"], _STATUS_STYLES.get(report["status"], "none")))
    is_open = report["status"] in ("question", "refused")
    for number, (label, answer) in enumerate(
        zip(report["choices"], report["answers"], strict=True), 1
    ):
        terminal.line(f"  {number}. ", (label, "bold"), (f"  {answer['reason']}".rstrip(), "dim"))
        if is_open and command_for and (command := command_for(answer["arguments"])):
            terminal.line("     ", (command, "cyan"))


def show_diff(terminal: Terminal, diff: str) -> None:
    for line in diff.removesuffix("\n").split("\n"):
        terminal.line((line, _DIFF_STYLES[diff_role(line)]))


_FILE_HEADERS = ("--- a/", "+++ b/", "--- /dev/null", "+++ /dev/null", "diff --git ", "rename ")
_DIFF_STYLES = {"file": "bold", "hunk": "cyan", "added": "green", "removed": "red", "same": "none"}


def diff_role(line: str) -> str:
    if line.startswith(_FILE_HEADERS):
        return "file"
    return {"@": "hunk", "+": "added", "-": "removed"}.get(line[:1], "same")


def _show_finding(terminal: Terminal, finding: Report, path: str) -> None:
    style = _SEVERITY_STYLES[finding["severity"]]
    line = finding.get("cell_line", finding["line"])
    cell = f"cell {finding['cell']}:" if "cell" in finding else ""
    terminal.line(
        (f"{path}:{cell}{line}:{finding['column']}: ", "bold"),
        (f"{finding['severity']}: ", style),
        finding["message"],
        (f" [{finding['code']}]", "dim"),
    )
    if source := finding["source_line"]:
        start = finding["column"] - 1
        end = finding["end_column"] - 1 if finding["end_line"] == finding["line"] else len(source)
        first = max(0, start - _QUOTED_CHARACTERS // 2) if len(source) > _QUOTED_CHARACTERS else 0
        before, through, whole = (
            source[first : min(stop, first + _QUOTED_CHARACTERS)].expandtabs(4)
            for stop in (start, end, len(source))
        )
        carets = "^" * max(1, cell_len(through) - cell_len(before))
        terminal.line((f"{line:>5} | ", "dim"), whole)
        terminal.line(("      | ", "dim"), " " * cell_len(before), (carets, style))
    if fix := finding.get("fix"):
        terminal.line(("  fix: ", "green"), fix)
    terminal.line()


def _from_here(file: Path) -> str:
    try:
        return os.path.relpath(file)
    except ValueError:  # it is on another drive
        return str(file)
