"""An outcome for a coding agent, whose context is scarce: capped, and saying what was left out."""

from __future__ import annotations

import json
from typing import Any

from surehand.workspace.outcome import Outcome

MOST_ITEMS = 25
MOST_DIFF_CHARACTERS = 6_000
_MOST_CHARACTERS = 4_000  # of any other text
_MOST_LINE_CHARACTERS = 300


def capped(outcome: Outcome) -> dict[str, Any]:
    """Return its JSON. `omitted` counts the items or characters that were cut from each key."""
    omitted: dict[str, int] = {}

    def cut(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {k: cut(each, f"{key}.{k}".lstrip(".")) for k, each in value.items()}
        if not isinstance(value, str | list | tuple):
            return value
        limits = {"diff": MOST_DIFF_CHARACTERS, "findings.source_line": _MOST_LINE_CHARACTERS}
        most = limits.get(key, _MOST_CHARACTERS) if isinstance(value, str) else MOST_ITEMS
        if len(value) > most:
            omitted[key] = omitted.get(key, 0) + len(value) - most
        return value[:most] if isinstance(value, str) else [cut(e, key) for e in value[:most]]

    report: dict[str, Any] = cut(outcome.to_json(), "")
    return report | {"omitted": omitted}


def as_text(report: dict[str, Any]) -> str:
    """Return a capped outcome as lines, for the many agents that show their model only text."""
    lines = [f"{report['status']}: {report['summary']}"]
    lines += map(finding_line, report["findings"])
    lines += (f"failed: {c['name']} {c['detail']}" for c in report["checks"] if not c["passed"])
    if passed := [each["name"] for each in report["checks"] if each["passed"]]:
        lines.append(f"checked: {'; '.join(passed)}")
    lines += (f"not checked: {each['name']}: {each['reason']}" for each in report["unchecked"])
    for label, answer in zip(report["choices"], report["answers"], strict=True):
        lines.append(f"choice: {label} ({answer['reason']}) {json.dumps(answer['arguments'])}")
    if report["proposal"]:
        lines.append(f"Nothing is written yet. Its id for `apply` is {report['proposal']}.")
    if report["files"]:
        lines += [f"files: {', '.join(report['files'])}", report["diff"]]
    if report["omitted"]:
        lines.append(f"left out (items, or characters of text): {json.dumps(report['omitted'])}")
    return "\n".join(lines).rstrip()


def finding_line(finding: dict[str, Any]) -> str:
    cell = finding.get("cell")
    line = f"cell {cell}:{finding['cell_line']}" if cell else finding["line"]
    fix = f" Fix: {finding['fix']}" if finding["fix"] else ""
    source = f" | {finding['source_line'].strip()}" if finding["source_line"].strip() else ""
    return f"{finding['path']}:{line}: {finding['message']}{fix}{source}"
