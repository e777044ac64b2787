"""Requests written into source as `# surehand: ...` comments."""

from __future__ import annotations

import re

from surehand.workspace.document import Document
from surehand.workspace.edits import Edit

# Strings are matched only to be passed over, since a `#` inside one starts no comment.
_STRING_OR_REQUEST = re.compile(
    r"""(?P<quote>["'])(?:\\.|(?!(?P=quote))[^\\])*(?P=quote)|#\s*surehand:(?P<request>.*)""",
    re.IGNORECASE,
)
_IGNORE = re.compile(r"ignore\b", re.IGNORECASE)


def request_in(line: str) -> str | None:
    """The request in this line's comment. `# surehand: ignore` is none."""
    match = _comment(line)
    return match["request"].strip() if match else None


def removal(document: Document, number: int) -> Edit | None:
    """The edit that takes the request off a line, or takes the line if it holds nothing else."""
    line, start = document.line(number), document.line_start(number)
    match = _comment(line)
    if not match:
        return None
    if code := line[: match.start()].rstrip():
        return Edit(start + len(code), start + len(line), "")
    # A comment that stands apart takes the blank lines on one side with it.
    above = below = number
    while above > 1 and not document.line(above - 1).strip():
        above -= 1
    while below < len(document.line_starts) and not document.line(below + 1).strip():
        below += 1
    if below >= len(document.line_starts):
        return Edit(document.line_start(above), len(document.text), "")
    if number > 1 and number - above < below - number:
        return Edit(document.line_start(above), document.line_start(number + 1), "")
    return Edit(start, document.line_start(below + 1), "")


def _comment(line: str) -> re.Match[str] | None:
    if "surehand:" not in line.lower():
        return None
    for match in _STRING_OR_REQUEST.finditer(line):
        request = (match["request"] or "").strip()
        if request and not _IGNORE.match(request):
            return match
    return None
