"""Keep the author's spacing and wrapping around an edit, whatever the model did to them."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence

from surehand.jobs.repair.prose import MARKER, VERBATIM

_NARROWEST_WRAP = 40


def common_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many items the two share at the start, and how many more at the end."""
    shortest = min(len(old), len(new))
    head = next((n for n in range(shortest) if old[n] != new[n]), shortest)
    tail = next((n for n in range(shortest - head) if old[~n] != new[~n]), shortest - head)
    return head, tail


def cut(text: str, start: int, end: int) -> str:
    """Remove a span, and one of the gaps beside it. A paragraph break outlives a space."""
    left, right = text[:start].rstrip(), text[end:].lstrip()
    gaps = text[len(left) : start], text[end : len(text) - len(right)]
    is_before_mark = text.startswith(tuple(".,;:!?)"), end)
    gap = "" if is_before_mark else max(reversed(gaps), key=lambda g: (g.count("\n"), bool(g)))
    return left + gap + right if left and right else left or right


def settle(before: str, reply: str) -> str:
    """The reply's words, laid out as `before` is wherever they are the same."""
    old, new = list(re.finditer(r"\S+", before)), list(re.finditer(r"\S+", reply))
    head, tail = common_ends([each[0] for each in old], [each[0] for each in new])
    removed, added = old[head : len(old) - tail], new[head : len(new) - tail]
    if not added:
        return cut(before, removed[0].start(), removed[-1].end()) if removed else before
    middle = reply[added[0].start() : added[-1].end()]
    if removed:
        start, end = removed[0].start(), removed[-1].end()
    elif head:
        start = end = old[head - 1].end()
        middle = reply[new[head - 1].end() : added[-1].end()]
    else:
        start = end = 0
        middle = reply[: new[-tail].start()] if tail else reply
    return _rewrapped(before[:start] + middle + before[end:], before)


def _rewrapped(text: str, before: str) -> str:
    """In hard-wrapped prose, fold the lines that the edit made longer than any other."""
    if not re.search(r"[\w,]\n[ \t]*[a-z]", VERBATIM.sub("", before)):
        return text
    width = max(_NARROWEST_WRAP, *map(len, before.split("\n")))

    def folded(line: str) -> str:
        if len(line) <= width or "`" in line:
            return line
        marker = MARKER.match(line)
        indent = " " * marker.end() if marker else line[: len(line) - len(line.lstrip())]
        return textwrap.fill(
            line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
        )

    return "\n".join(map(folded, text.split("\n")))
