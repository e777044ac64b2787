"""Coloured text that is otherwise exactly the text given: not wrapped, tabs kept, no markup."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

Part = str | tuple[str, str]  # text, or text and its style


class Terminal:
    def __init__(self, *, stderr: bool = False) -> None:
        self.console = _Console(stderr=stderr, highlight=False, markup=False, emoji=False)

    def line(self, *parts: Part) -> None:
        pairs = ((part, "none") if isinstance(part, str) else part for part in parts)
        segments = [Segment(self._safe(text), Style.parse(style)) for text, style in pairs]
        self.console.print(Segments([*segments, Segment.line()]), crop=False)

    def verdict(self, passed: bool, name: str, detail: str = "") -> None:
        marks = ("✓", "✗") if self.console.encoding.startswith("utf") else ("ok", "FAILED")
        mark = (marks[0], "green") if passed else (marks[1], "bold red")
        detail = detail.strip().replace("\n", "\n      ")
        self.line("  ", mark, f" {name}", (f": {detail}" if detail else "", "dim"))

    def unchecked(self, name: str, reason: str) -> None:
        reason = reason.strip().replace("\n", "\n      ")
        self.line("  ", (f"? not checked: {name}", "bold yellow"), f": {reason}")

    def _safe(self, text: str) -> str:
        """A project's text must not be able to steer the terminal."""
        if not self.console.is_terminal:
            return text
        return _visible(text.removesuffix("\r").replace("\r\n", "\n"))


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # `main` deals with it, for every way of printing


@contextlib.contextmanager
def progress(first: str) -> Iterator[Callable[[str], None]]:
    """A spinner on standard error, if someone is watching, and the way to change its words."""
    console = Console(stderr=True)
    if not console.is_interactive:
        yield lambda message: None
        return
    with console.status(Text(_visible(first))) as status:
        yield lambda message: status.update(Text(_visible(message)))


def _visible(text: str) -> str:
    return _CONTROLS.sub(lambda match: f"\\x{ord(match[0]):02x}", text)
