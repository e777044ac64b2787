"""Commands that are shown to the user, spelt for the user's shell."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Iterable


def command_line(words: Iterable[str]) -> str:
    return " ".join(map(for_windows if sys.platform == "win32" else shlex.quote, words))


def for_windows(word: str) -> str:
    """Quote a word so that cmd.exe hands it on unchanged. PowerShell reads the same quotes."""
    if re.fullmatch(r"[\w.:/\\=+-]+", word):
        return word
    # cmd.exe expands `%NAME%` even inside quotes, so such a word's signs go between them.
    pieces = word.split("%") if word.count("%") > 1 else [word]
    escaped = (re.sub(r'(\\+)(?="|\Z)', r"\1\1", each).replace('"', '""') for each in pieces)
    return "^%".join(f'"{each}"' if each or not word else "" for each in escaped)
