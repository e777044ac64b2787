"""A quick search for the comments that change how a whole file is read."""

from __future__ import annotations

import re


def find_comment(text: str, pattern: re.Pattern[str]) -> re.Match[str] | None:
    """Return the first match that starts at a `#`.

    Every keystroke asks, and finding one character is many times quicker than `pattern.search`.
    """
    at = -1
    while (at := text.find("#", at + 1)) >= 0:
        if found := pattern.match(text, at):
            return found
    return None
