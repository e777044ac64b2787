"""Lay out new code as the project's formatter would."""

from __future__ import annotations

import re
import subprocess

from ruff.__main__ import find_ruff_bin

from surehand.workspace.document import Document
from surehand.workspace.settings import table
from surehand.workspace.snapshot import Snapshot

_DEFAULT_WIDTH = 88
_WIDTH = re.compile(r"^(?:max[-_])?line[-_]length\s*=\s*(\d+)", re.MULTILINE)
_CONFIGURATION = ("ruff.toml", ".ruff.toml", "pyproject.toml", "setup.cfg", ".flake8", "tox.ini")
_STRING = re.compile(r"""#.*|(?s:\"{3}.*?\"{3}|'{3}.*?'{3})|(["'])(?:\\.|(?!\1).)*\1""")


def formatted(code: str, snapshot: Snapshot, like: Document) -> str:
    """`like` shows the quotes and the indentation, where no setting does. No file is read by
    the formatter itself, so a project cannot steer it."""
    settings = "\n".join(each.text for each in snapshot.readable(_CONFIGURATION))
    width = _WIDTH.search(settings)
    quotes = [match[1] for match in _STRING.finditer(like.text)]
    is_single = quotes.count("'") > quotes.count('"')
    style = table(snapshot.settings.pyproject, "tool", "ruff", "format").get("quote-style")
    if style in ("single", "double"):
        is_single = style == "single"
    options = {
        "line-length": min(max(int(width[1][:4]) if width else _DEFAULT_WIDTH, 40), 320),
        "indent-width": min(len(like.indent.expandtabs(4)), 8),
        "format.indent-style": "'tab'" if "\t" in like.indent else "'space'",
        "format.quote-style": "'single'" if is_single else "'double'",
        "format.skip-magic-trailing-comma": "true",
    }
    flags = [part for key, value in options.items() for part in ("--config", f"{key} = {value}")]
    command = [find_ruff_bin(), "format", "--isolated", "--no-cache", *flags, "-"]
    return subprocess.run(
        command, input=code.encode(), capture_output=True, check=True
    ).stdout.decode()
